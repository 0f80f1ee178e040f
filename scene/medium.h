// Media and volumes as a scene describes them.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "scene/records.h"
#include "scene/tag.h"
#include "scene/track.h"
#include "volume/medium_view.h"
#include "volume/transfer_function.h"

namespace sundog {

constexpr float min_fire_kelvin = 500, max_fire_kelvin = 1e5f;
constexpr float fog_isovalue_share = 0.15f;

/// A grid with the values that matter in it. All of a medium's grids are in the space of its file.
struct RangedGrid {
  std::shared_ptr<const SparseGrid> grid;
  ValueRange range;
};

/// A flame grid sets the brightness in proportion, and a temperature grid the colour. Either alone sets both, and
/// a temperature then shines with its fourth power.
struct Fire {
  RangedGrid flame, temperature;
  ValueRange kelvin{1000, 2600};  ///< At the two ends of the range.
  float intensity = 0;            ///< Luminance per world unit at the top of the range.

  const RangedGrid& glow() const { return flame.grid ? flame : temperature; }
  bool burns() const { return intensity > 0 && glow().grid && glow().grid->nonzero_voxels() > 0; }
};

struct Tint {
  std::vector<std::shared_ptr<const SparseGrid>> channels;  ///< Red, green and blue, or one that is colour-mapped.
  ValueRange range;                                         ///< Of a single channel.
  bool is_picture = false;                                  ///< As in TintView.
};

struct Isosurface {
  std::optional<float> level;  ///< Without one, 0 in a level set, and otherwise fog_isovalue_share of the range.
  bool is_tricubic = false;
  std::optional<Appearance> appearance;  ///< Without one, pale clay.
};

/// What a camera or a slice is fitted to, in the space of a medium's grids.
struct Framing {
  std::vector<Vec3d> points;  ///< Around what is visible.
  Boxd bounds;
};

struct Velocity {
  std::vector<std::shared_ptr<const SparseGrid>> axes;  ///< Three, or none.
  float scale = 1;                                      ///< From their values to the file's units in a second.
  double frame_seconds = 1;

  double per_frame() const { return scale * frame_seconds; }
  bool operator==(const Velocity&) const = default;
};

struct Medium {
  MediumProperties properties;
  std::shared_ptr<const SparseGrid> grid;  ///< Without one, the medium is homogeneous, and the rest does not apply.
  Transform to_world;                      ///< Applied after the grid's own transform.
  /// A grid that stands by itself and may overlap anything. Other media fill the surfaces that name them.
  bool is_free = false;

  bool is_level_set = false;  ///< The values are signed distances, negative inside.
  /// What a free volume is in the modes `path` and `march`. If both, the fog fills the surface.
  bool is_fog = true, is_surface = false;
  std::optional<ValueRange> range;  ///< What colour maps and relative transfer functions span; else all values.
  TransferFunction transfer;
  std::optional<Colormap> colormap;  ///< Replaces the colours of the transfer function.
  std::optional<Transform> clip;     ///< From the unit cube to the box that is kept, before `to_world`.
  Tint tint;
  Fire fire;  ///< For free volumes.
  Isosurface surface;
  /// Multiplies the extinction in the mode `opacity`. An automatic one that looks solid would give a blank silhouette.
  float x_ray_share = 1;
  std::shared_ptr<const Framing> framing;  ///< Without one, the grid's own.
  uint32_t label = no_index;               ///< As an Instance's.
  std::shared_ptr<const Tag> tag;
  float gloss = 0;  ///< From 0 to 1: how far its opaque parts are solid, with a wet surface.
  std::optional<ScanFacts> scan;
  std::optional<Rgb> hue;  ///< Of a channel, in sRGB code values.
  /// Set for a label map, whose grid holds their numbers from 1. It is neither fog nor a surface: each label has a
  /// mesh.
  std::shared_ptr<const std::vector<Caption>> labels;
  Velocity velocity;
  std::shared_ptr<const Track> motion;

  Transform grid_to_world() const { return to_world * grid->grid_to_world(); }
  /// Around the density and the fire.
  Boxd grid_bounds() const;
  /// The same, or around all frames of a sequence.
  Boxd framing_bounds() const { return framing ? transformed(framing->bounds, to_world) : grid_bounds(); }

  /// Around the clipping box, or without one, framing_bounds().
  Boxd kept_bounds() const {
    return clip ? transformed(Boxd{splat(0.0), splat(1.0)}, to_world * *clip) : framing_bounds();
  }

  /// Never empty. In a level set it runs from outside to inside.
  ValueRange value_range() const;
  float surface_level() const;
  /// In the grid's units; empty if its values are the density as they stand.
  TransferFunction density_transfer() const;
  /// The same with its gloss, which makes an opacity of 1 stop light within a fraction of a voxel.
  TransferFunction solid_transfer() const;
  /// The code values that the flat modes show.
  TransferFunction palette(bool is_for_slices = false) const;
};

/// Also in a frame where the fire is out.
bool any_glows(std::span<const Medium> media);

/// Brightness as opacity, and colour, over the glow grid's values.
TransferFunction fire_brightness(const Fire& fire);
/// The colour over the temperature grid's values.
TransferFunction fire_colors(const Fire& fire);

/// Keeps the extinction's hue, and makes its highest channel `scale`.
void set_density_scale(Medium& medium, float scale);

/// From outside a level set's narrow band to inside it.
ValueRange band_range(ValueRange distances);

/// The map from the unit cube to a box.
Transform box_transform(const Boxd& box);

}  // namespace sundog
