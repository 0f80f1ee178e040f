// Where a ray meets the surface on which a grid has one value, and the normal there.
//
// A ray knows from its start whether it is inside, and stops at the first place where that is no longer so. The
// surface is therefore closed, also where two bricks round their shared face differently, and where it is clipped.
#pragma once

#include "volume/grid_walk.h"
#include "volume/medium_view.h"

namespace sundog {

/// What a hit lies on: a face across one of the grid's axes, a face of the clipping box, or the surface itself.
constexpr int first_grid_face = 0, first_clip_face = 3, curved_face = 6;

struct SurfaceCrossing {
  float t = infinity;
  int face = Passage::no_face;
  bool enters = false;

  SUNDOG_HD bool found() const { return face != Passage::no_face; }
};

/// The cubic B-spline of the 64 voxels around a point, from eight trilinear lookups: Sigg and Hadwiger 2005, "Fast
/// Third-Order Texture Filtering". With the trilinear filter, one lookup.
SUNDOG_HD float filtered_value(const GridView& grid, Vec3 point, SurfaceFilter filter) {
  const bool is_cubic = filter == SurfaceFilter::Tricubic;
  const Vec3 cell{floorf(point.x), floorf(point.y), floorf(point.z)}, f = point - cell, g = splat(1.0f) - f;
  const Vec3 first = g * g * g * (1.0f / 6), last = f * f * f * (1.0f / 6);
  const Vec3 lower = first + splat(2.0f / 3) - f * f + 3.0f * last, upper = splat(1.0f) - lower;
  const Vec3 below = cell - first / lower, above = cell + splat(1.0f) + last / upper;
  float total = 0;
  SUNDOG_NO_UNROLL
  for (int i = 0; i < (is_cubic ? 8 : 1); ++i) {
    const Vec3 tap{i & 1 ? above.x : below.x, i & 2 ? above.y : below.y, i & 4 ? above.z : below.z};
    const float weight = (i & 1 ? upper.x : lower.x) * (i & 2 ? upper.y : lower.y) * (i & 4 ? upper.z : lower.z);
    total = madd(is_cubic ? weight : 1, grid_value(grid, is_cubic ? tap : point), total);
  }
  return total;
}

/// Halves [before, after] around the place where has_crossed() becomes true.
template <class HasCrossed>
SUNDOG_HD float bisect(float before, float after, const HasCrossed& has_crossed) {
  SUNDOG_NO_UNROLL
  for (int halving = 0; halving < 12; ++halving) {
    const float middle = (before + after) / 2;
    (has_crossed(middle) ? after : before) = middle;
  }
  return (before + after) / 2;
}

/// The first s in [0, 1] at which the cubic through these values, at 0, 1/3, 2/3 and 1, is positive; else infinity.
/// It is split at its extrema, so no crossing is missed: Marmitt et al. 2004, "Fast and Accurate Ray-Voxel
/// Intersection Techniques for Iso-Surface Ray Tracing".
SUNDOG_HD float first_positive(const float (&f)[4]) {
  if (f[0] > 0) return 0;
  const float a = 4.5f * (f[3] - f[0]) + 13.5f * (f[1] - f[2]), b = 9 * f[0] - 22.5f * f[1] + 18 * f[2] - 4.5f * f[3];
  const float c = f[3] - f[0] - a - b;
  const auto is_positive = [&](float s) { return madd(madd(madd(a, s, b), s, c), s, f[0]) > 0; };
  const float q = -(b + copysignf(safe_sqrt(b * b - 3 * a * c), b));
  const float one = clamp(q / (3 * a), 0.0f, 1.0f), other = clamp(c / q, 0.0f, 1.0f);
  const float near = min(one, other), far = max(one, other);
  const float after = is_positive(near) ? near : is_positive(far) ? far : f[3] > 0 ? 1 : infinity;
  return after == infinity ? infinity : bisect(after == near ? 0 : after == far ? near : far, after, is_positive);
}

/// Tells which values lie across the surface from a ray.
struct SurfaceSide {
  float level, sign;  ///< The sign is that of the way across.
  bool is_inside;

  SUNDOG_HD SurfaceSide(const IsosurfaceView& surface, float start_value)
      : level(surface.level), is_inside(surface.depth(start_value) > 0) {
    sign = is_inside ? -surface.sign : surface.sign;
  }

  /// Positive across. The level itself is outside.
  SUNDOG_HD float across(float value) const { return madd(sign, value - level, is_inside ? 1e-36f : 0); }
  SUNDOG_HD bool can_skip(const GridCell& cell) const { return across(sign > 0 ? cell.high : cell.low) <= 0; }
};

/// Exact for the trilinear filter. As cubes, a voxel cell has the value of its lowest corner.
SUNDOG_HD SurfaceCrossing cross_voxels(const GridView& grid, const Ray& ray, const SurfaceSide& side, bool as_cubes) {
  GridWalk walk;
  const auto can_skip = [&side](const GridCell& cell) { return side.can_skip(cell); };
  bool goes_on = walk.begin(grid, ray);
  while (goes_on) {
    const Vec3i voxel = walk.voxel();
    const GridCell cell = grid.cell_at(voxel, can_skip);
    const bool is_skipped = can_skip(cell);
    const float enter = walk.t();
    const Vec3 start = walk.point(enter) - voxel.as<float>();
    goes_on = walk.step(grid, is_skipped ? cell.shift : 0);
    if (is_skipped) continue;
    float s = 0;
    if (cell.kind == GridCell::Kind::Brick && as_cubes) {
      s = side.across(grid.corner_value(cell, voxel - cube_corner(voxel, brick_shift))) > 0 ? 0 : infinity;
    } else if (cell.kind == GridCell::Kind::Brick) {
      VoxelCorners corners = voxel_corners(grid, cell, voxel);
      float highest = -infinity;
      SUNDOG_UNROLL
      for (float& value : corners.values) highest = max(highest, value = side.across(value));
      if (highest <= 0) continue;
      float along[4];
      SUNDOG_UNROLL
      for (int i = 0; i < 4; ++i) {
        const Vec3 point = madd(ray.direction, (walk.t() - enter) * static_cast<float>(i) / 3, start);
        along[i] = corners.interpolate(min(max(point, splat(0.0f)), splat(1.0f))) / highest;
      }
      s = first_positive(along);
    }
    if (s == infinity) continue;
    // A cube is entered by the face that the ray passed last.
    const Vec3 reciprocal = safe_reciprocal(ray.direction);
    const int face = first_grid_face + largest_axis(min(-start * reciprocal, (splat(1.0f) - start) * reciprocal));
    return {walk.ray_distance(mix(enter, walk.t(), s)), as_cubes ? face : curved_face, !side.is_inside};
  }
  return {};
}

/// Half-voxel steps through the bricks near the surface, then bisection. `ray` is in world space.
SUNDOG_HD SurfaceCrossing cross_tricubic(const MediumView& medium, const Ray& ray, const SurfaceSide& side) {
  const Field& near = medium.surface.near_surface;
  const Ray local = medium.to_grid(ray);
  const auto has_crossed = [&](float t) {
    return side.across(filtered_value(medium.grid, local.at(t), SurfaceFilter::Tricubic)) > 0;
  };
  const auto is_far = [](const GridCell& cell) { return cell.high == 0; };
  GridWalk walk;
  for (bool goes_on = walk.begin(near.grid, transformed(ray, near.world_to_grid)); goes_on;) {
    const GridCell cell = near.grid.cell_at(walk.voxel(), is_far);
    const float enter = walk.t();
    goes_on = walk.step(near.grid, cell.shift);
    if (is_far(cell) || (cell.kind == GridCell::Kind::Brick && near.grid.corner_value(cell, {}) == 0)) continue;
    const float count = max(ceilf(2 * (walk.t() - enter) * length(local.direction)), 1.0f);
    const auto distance = [&](int i) { return walk.ray_distance(mix(enter, walk.t(), static_cast<float>(i) / count)); };
    for (int i = 0; i < static_cast<int>(count); ++i) {
      if (has_crossed(distance(i + 1)))
        return {bisect(distance(i), distance(i + 1), has_crossed), curved_face, !side.is_inside};
    }
  }
  return {};
}

SUNDOG_HD Vec3 nearest_voxel(Vec3 point) { return floor_to_int(point + splat(0.5f)).as<float>(); }

/// `filter` is the medium's own, or Cubes. The ray is in world space.
SUNDOG_HD SurfaceCrossing cross_isosurface(const MediumView& medium, Ray ray, SurfaceFilter filter) {
  if (medium.grid.cells.empty() || !ray.is_usable()) return {};
  Passage passage{ray.t_min, ray.t_max};
  passage.narrow(medium.to_grid(ray), medium.grid.domain, first_grid_face);
  medium.clip.narrow(ray, passage, first_clip_face);
  if (!(passage.enter < passage.exit)) return {};
  ray.t_min = passage.enter;
  ray.t_max = passage.exit;

  GridView grid = medium.grid;
  Ray local = medium.to_grid(ray);
  const bool as_cubes = filter == SurfaceFilter::Cubes;
  const Vec3 start = min(max(local.at(ray.t_min), grid.domain.low), grid.domain.high);
  const SurfaceSide side(medium.surface, filtered_value(grid, as_cubes ? nearest_voxel(start) : start, filter));
  if (side.is_inside && passage.enter_face != Passage::no_face) return {passage.enter, passage.enter_face, true};

  if (as_cubes) {  // each is centred on its voxel
    local.origin += splat(0.5f);
    grid.domain = {grid.domain.low + splat(0.5f), min(grid.domain.high + splat(0.5f), grid.high.as<float>())};
  }
  const SurfaceCrossing crossing =
      filter == SurfaceFilter::Tricubic ? cross_tricubic(medium, ray, side) : cross_voxels(grid, local, side, as_cubes);
  return crossing.found() || !side.is_inside ? crossing : SurfaceCrossing{passage.exit, passage.exit_face, false};
}

/// By central differences over `reach` voxels each way, and in the grid's coordinates.
SUNDOG_HD Vec3 filtered_gradient(const GridView& grid, Vec3 point, SurfaceFilter filter, float reach) {
  Vec3 gradient{};
  SUNDOG_NO_UNROLL
  for (int i = 0; i < 6; ++i) {
    const Vec3 way = unit_vector(i / 2) * (i & 1 ? -1.0f : 1.0f);
    const Vec3 tap = min(max(madd(way, reach, point), grid.domain.low), grid.domain.high);
    gradient = madd(way, filtered_value(grid, tap, filter), gradient);
  }
  return gradient;
}

/// Of a face of the grid's box or of the clipping box, on the side of `outward`.
SUNDOG_HD Vec3 face_normal(const MediumView& medium, int face, Vec3 outward) {
  const Affine& map = face < first_clip_face ? medium.world_to_grid : medium.clip.world_to_unit;
  const Vec3 axis = normalize_or(map.transposed(unit_vector(face % 3)), outward);
  return dot(axis, outward) < 0 ? -axis : axis;
}

struct IsosurfaceNormals {
  Vec3 geometric, smooth;  ///< Pointing outside, in world space.
};

/// The geometric normal always agrees with the way that the ray crossed.
SUNDOG_HD IsosurfaceNormals isosurface_normals(const MediumView& medium, const Ray& ray,
                                               const SurfaceCrossing& crossing) {
  const Vec3 outward = crossing.enters ? -ray.direction : ray.direction;
  if (crossing.face != curved_face) {
    const Vec3 normal = face_normal(medium, crossing.face, outward);
    return {normal, normal};
  }
  const SurfaceFilter filter = medium.surface.filter;
  const Vec3 point = medium.world_to_grid.point(ray.at(crossing.t));
  IsosurfaceNormals normals{};
  // Differences over a whole voxel are continuous, which the trilinear gradient is not.
  SUNDOG_NO_UNROLL
  for (int pass = 0; pass < (filter == SurfaceFilter::Tricubic ? 1 : 2); ++pass) {
    const Vec3 gradient = filtered_gradient(medium.grid, point, filter, pass == 0 ? 0.125f : 1) * -medium.surface.sign;
    normals.smooth = normalize_or(medium.world_to_grid.transposed(normalize_or(gradient, {})), outward);
    if (pass == 0) normals.geometric = normals.smooth;
  }
  if (const float cosine = dot(normals.geometric, outward); cosine < 0.01f)
    normals.geometric = normalize_or(madd(outward, 0.01f - cosine, normals.geometric), outward);
  if (dot(normals.smooth, normals.geometric) < 0.1f) normals.smooth = normals.geometric;
  return normals;
}

}  // namespace sundog
