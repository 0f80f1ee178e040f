// A medium as kernels read it: its density, and whatever else its grids give it.
#pragma once

#include "core/distribution.h"
#include "core/random.h"
#include "core/ray.h"
#include "core/transform.h"
#include "core/wavelengths.h"
#include "volume/transfer.h"

namespace sundog {

/// Coefficients are per world unit at density 1.
struct MediumProperties {
  Rgb extinction{1, 1, 1};
  Rgb albedo{1, 1, 1};
  Rgb emission{};  ///< The radiance that an absorption gives off.
  float anisotropy = 0;
  uint32_t scattering_spectrum = no_index, absorption_spectrum = no_index, emission_spectrum = no_index;

  SUNDOG_HD bool is_even_in(const Wavelengths& wavelengths) const {
    return !wavelengths.are_in_use() ||
           (is_gray(extinction) && (scattering_spectrum & absorption_spectrum) == no_index);
  }

  /// As in pbrt, scattering and absorption are lifted apart. A grey extinction stays grey, though, and quick to track.
  SUNDOG_HD Spectrum extinction_in(const Wavelengths& wavelengths) const {
    if (is_even_in(wavelengths)) return to_spectrum(extinction);
    Spectrum total{};
    SUNDOG_NO_UNROLL
    for (int part = 0; part < 2; ++part)
      total += wavelengths.unbounded(extinction * (part == 0 ? albedo : splat(1.0f) - albedo),
                                     part == 0 ? scattering_spectrum : absorption_spectrum);
    return total;
  }

  SUNDOG_HD Spectrum albedo_in(const Wavelengths& wavelengths, Rgb tint) const {
    if (is_even_in(wavelengths)) return wavelengths.reflectance(albedo * tint);
    return saturate(wavelengths.unbounded(extinction * albedo * tint, scattering_spectrum) /
                    max(extinction_in(wavelengths), 1e-36f));
  }
};

/// Distances along the ray stay the same.
SUNDOG_HD Ray transformed(const Ray& ray, const Affine& map) {
  return {map.point(ray.origin), ray.t_min, map.vector(ray.direction), ray.t_max};
}

/// A grid and where it stands.
struct Field {
  GridView grid;
  Affine world_to_grid;

  SUNDOG_HD float value(Vec3 world_point) const { return grid_value(grid, world_to_grid.point(world_point)); }
};

/// The part of a ray inside some boxes, and the faces by which it enters and leaves them.
struct Passage {
  static constexpr int no_face = -1;

  float enter, exit;
  int enter_face = no_face, exit_face = no_face;

  /// `ray` is in the box's coordinates. Its three pairs of faces are numbered from `first_face`.
  SUNDOG_HD void narrow(const Ray& ray, const Box& box, int first_face) {
    const Vec3 reciprocal = safe_reciprocal(ray.direction);
    const Vec3 a = (box.low - ray.origin) * reciprocal, b = (box.high - ray.origin) * reciprocal;
    const Vec3 near = min(a, b), far = max(a, b);
    if (max_component(near) > enter) {
      enter = max_component(near);
      enter_face = first_face + largest_axis(near);
    }
    if (min_component(far) < exit) {
      exit = min_component(far);
      exit_face = first_face + largest_axis(-far);
    }
  }
};

/// Nothing of a volume exists outside this box.
struct ClipBox {
  bool is_on = false;
  Affine world_to_unit;

  SUNDOG_HD void narrow(const Ray& ray, Passage& passage, int first_face) const {
    if (is_on) passage.narrow(transformed(ray, world_to_unit), {splat(0.0f), splat(1.0f)}, first_face);
  }

  SUNDOG_HD Ray clipped(const Ray& ray) const {
    Passage passage{ray.t_min, ray.t_max};
    narrow(ray, passage, 0);
    return {ray.origin, passage.enter, ray.direction, passage.exit};
  }

  SUNDOG_HD bool contains(Vec3 point) const {
    return !is_on || max_component(abs(world_to_unit.point(point) - splat(0.5f))) <= 0.5f;
  }
};

/// A colour from three grids, or from one grid through a colour map.
struct TintView {
  Span<const Field> channels;
  TransferView colors;
  bool is_picture = false;  ///< It is all that a scan holds, and the density is only its brightness.

  SUNDOG_HD Rgb at(Vec3 point) const {
    Rgb values = splat(1.0f);
    SUNDOG_NO_UNROLL
    for (size_t i = 0; i < channels.size; ++i) values.set(static_cast<int>(i), channels[i].value(point));
    return channels.size == 1 ? colors.color(values.x) : saturate(values);
  }
};

/// A cube of a fire's grid.
struct alignas(16) FireCell {
  Vec3 corner;
  float side;
};

/// Light that a volume gives off, whatever its density.
struct FireView {
  Field glow;
  TransferView brightness;  ///< Over the glow grid's values: brightness as opacity, and a colour.
  Field temperature;        ///< If `colors` is not empty, the colour comes from here instead.
  TransferView colors;
  float intensity = 0;  ///< Radiance per world unit at brightness 1.

  // For sampling it as a light.
  Span<const FireCell> cells;
  Distribution cell_choice;
  Affine grid_to_world;
  /// Times the squared distance, roughly the density per solid angle with which lights' samples find the fire.
  /// Any guess gives weights that sum to 1, so this one need not be exact.
  float inverse_area = 0;

  SUNDOG_HD bool burns() const { return intensity > 0; }

  /// Radiance per world unit, where the glow grid has this value.
  SUNDOG_HD Rgb emission(float value, Vec3 point) const {
    const float strength = brightness.opacity(value) * intensity;
    if (strength == 0) return {};
    return (colors.empty() ? brightness.color(value) : colors.color(temperature.value(point))) * strength;
  }
};

enum class SurfaceFilter : uint8_t { Trilinear, Tricubic, Cubes };

/// The surface where a grid has one value.
struct IsosurfaceView {
  float level = 0;
  float sign = 1;  ///< 1 if higher values are inside, and -1 if lower ones are, as in a level set.
  SurfaceFilter filter = SurfaceFilter::Trilinear;
  Field near_surface;  ///< For the tricubic filter: 1 in each brick that the surface may pass through.
  uint32_t shape = 0;  ///< Holds its appearance.

  /// Positive inside.
  SUNDOG_HD float depth(float value) const { return sign * (value - level); }
};

/// A volume that flows is as dense at a point as it was, at the frame's own time, one step back along the velocity
/// there: Kim and Ko 2007, "Eulerian Motion Blur".
struct FlowView {
  Span<const PaddedVec3> velocities;  ///< In world units a frame, on a dense lattice. Empty for a volume at rest.
  Vec3i size{};
  Affine world_to_lattice;
  /// In the lattice's coordinates. They have no voxels: each cell spans all values that pass it while the shutter is
  /// open.
  GridView density_reach;
  const GridView* glow_reach = nullptr;  ///< Apart, to keep a kernel's parameters small.
  Vec3 corner{};                         ///< The lattice's origin in the density's grid, whose axes it has.
  float spacing = 1;                     ///< Of the lattice's nodes.

  /// That of one node, chosen by the bits with its trilinear weight.
  SUNDOG_HD Vec3 velocity_on_lattice(Vec3 place, uint32_t bits) const {
    const Vec3 jitter{to_unit(bits << 21 | 0x100000), to_unit(bits << 10 & 0xffe00000), to_unit(bits & 0xffc00000)};
    const Vec3i node =
        floor_to_int(min(max(madd(place, 1 / spacing, jitter), splat(0.0f)), (size - splat(1)).as<float>()));
    return load_constant(velocities[static_cast<uint32_t>((node.z * size.y + node.y) * size.x + node.x)]).value;
  }

  SUNDOG_HD Vec3 velocity(Vec3 point, uint32_t bits) const {
    return velocities.empty() ? Vec3{} : velocity_on_lattice(world_to_lattice.point(point), bits);
  }
};

/// What a path sees of the spectrum and of time.
struct Exposure {
  Wavelengths wavelengths;
  bool has_flow = false;  ///< Some volume is blurred by its velocity.
  float frames = 0;       ///< Since the frame's own time.

  SUNDOG_HD bool blurs(const FlowView& flow) const { return has_flow && !flow.velocities.empty(); }

  /// Where what is at this point was at the frame's own time.
  SUNDOG_HD Vec3 at_rest(const FlowView& flow, Vec3 point) const {
    return blurs(flow) ? madd(flow.velocity(point, hash(0U, point)), -frames, point) : point;
  }
};

struct MediumView {
  MediumProperties properties;
  bool has_grid = false;  ///< Without one the density is 1 everywhere.
  GridView grid;
  Affine world_to_grid;
  TransferView transfer;         ///< Without one, the grid's values are the density.
  float max_density = infinity;  ///< Caps a transfer function's opacity.
  bool is_free = false, is_fog = true, is_surface = false;
  ClipBox clip;
  TransferView palette;  ///< Display colours over the grid's values; opacity rises from 0 to 1 across its range.
  TintView tint;
  FireView fire;
  IsosurfaceView surface;
  float x_ray_share = 1;
  TransferView x_ray_transfer;  ///< The same without what gloss adds to it.
  float gloss = 0;
  uint32_t gloss_shape = 0;  ///< Holds the appearance of its glossy layers.
  TransferView window;       ///< The palette of slices.
  bool is_channel = false;
  /// A display colour and an opacity for each value of a label map. Only slices show one: elsewhere it has meshes.
  Span<const Rgba> labels;
  FlowView flow;

  SUNDOG_HD Ray to_grid(const Ray& ray) const { return transformed(ray, world_to_grid); }

  SUNDOG_HD float density(float value) const {
    return transfer.empty() ? value : min(transfer.opacity(value), max_density);
  }

  SUNDOG_HD float density_bound(const GridCell& cell) const {
    return transfer.empty() ? cell.high : min(transfer.peak(cell.low, cell.high), max_density);
  }

  /// What multiplies the albedo, or a surface's colour, at a point where the grid has this value.
  SUNDOG_HD Rgb color(float value, Vec3 point) const {
    return transfer.empty() ? tint.at(point) : tint.at(point) * transfer.color(value);
  }
};

}  // namespace sundog
