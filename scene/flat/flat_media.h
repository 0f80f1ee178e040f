// The media of a flat scene: their tables, their fires as lights, and the tree over them.
#pragma once

#include <map>

#include "scene/flat/flow_lattice.h"
#include "scene/flat/scene_view.h"
#include "scene/scene.h"

namespace sundog {

/// The boxes of a scene's fills, in the flat scene's coordinates.
using FillBoxes = std::vector<Boxd>;

class FlatMedia {
 public:
  /// Where a fire glows, and how brightly.
  struct FireCells {
    std::vector<FireCell> cells;
    std::vector<float> cdf;
    double glow = 0;    ///< The integral of the brightness, in the grid's coordinates.
    double radius = 0;  ///< Its root-mean-square distance from its centre, in the same.
  };

  /// Appends the materials and shapes of isosurfaces. Takes over what `earlier` has derived from the same grids.
  FlatMedia(const Scene& scene, Vec3d origin, const FillBoxes& fills, std::vector<Material>& materials,
            std::vector<ShapeRecord>& shapes, const FlatMedia* earlier, Warnings& warnings);

  /// Gives a label its look in slices, where it is hidden otherwise.
  void show_label(const Segment& segment, Rgba look);

  const std::vector<Medium>& media() const { return media_; }
  /// What each medium's fire gives off in all, as a luminance times an area; 0 without one.
  std::vector<double> fire_powers() const;

  std::vector<MediumView> views(Memory& memory) const;
  /// Fills in the media's part of `view`, whose lights are those of `lights`; each fire has its own bin in `light_cdf`.
  /// Grids and tables that several media have in common are stored once.
  void add_to(SceneView& view, std::span<const Light> lights, std::span<const float> light_cdf, Memory& memory) const;

 private:
  /// What was derived from a medium. Tables are indices into `tables_`.
  struct Derived {
    uint32_t transfer = no_index, palette = no_index, tint = no_index, brightness = no_index, fire_colors = no_index;
    uint32_t x_ray = no_index, window = no_index, shape = 0;
    std::shared_ptr<const FireCells> fire;
    std::shared_ptr<const SparseGrid> near_surface;
    std::shared_ptr<const FlowLattice> flow;
  };
  enum class FireTable : uint8_t { Flame, Temperature, Colors };
  class Uploader;

  void derive(const Medium& medium, Derived& derived, const FlatMedia* earlier);
  static std::shared_ptr<const FlowLattice> flow_of(const Medium& medium, const Shutter& shutter,
                                                    const FlatMedia* earlier, Warnings& warnings);
  uint32_t table(const TransferFunction& function, const FlatMedia* earlier);
  MediumView medium_view(size_t index, Uploader& uploader) const;

  std::vector<Medium> media_;
  Vec3d origin_;
  std::vector<Derived> derived_;
  std::vector<std::shared_ptr<const TransferTable>> tables_;
  std::vector<VolumeNode> tree_;
  uint32_t gloss_shape_ = 0;
  std::map<const SparseGrid*, std::vector<Rgba>> labels_;

  // So that instances of one volume are derived once.
  std::map<std::string, uint32_t> table_by_points_;
  std::map<std::pair<const SparseGrid*, const TransferTable*>, std::shared_ptr<const FireCells>> fires_;
  std::map<std::pair<const SparseGrid*, float>, std::shared_ptr<const SparseGrid>> surface_masks_;
  std::map<std::pair<FireTable, std::array<float, 4>>, uint32_t> fire_tables_;
};

FlatMedia::FireCells find_fire_cells(const SparseGrid& glow, const TransferView& brightness);
/// 1 in each brick where the tricubic filter of `grid` may cross `level`.
std::shared_ptr<const SparseGrid> mark_bricks_near_surface(const SparseGrid& grid, float level);

struct VolumeItem {
  Boxd box;
  uint32_t item;
};

/// Items with empty boxes are left out.
std::vector<VolumeNode> build_volume_tree(std::vector<VolumeItem> items);

}  // namespace sundog
