// A second opinion on the sparse walk: a walk through every voxel, in double precision, that shares no code with it.
#pragma once

#include "volume/grid_walk.h"

namespace sundog {

enum class WalkVerdict : uint8_t { Agrees, LeftTheGrid, LeftTheRay, MissedAVoxel };

/// Follows a GridWalk, and knows the cube that it is in.
class WatchedWalk {
 public:
  SUNDOG_HD WatchedWalk(const GridView& grid, const Ray& ray, bool is_voxel_by_voxel, double tolerance)
      : grid_(grid),
        ray_(ray),
        tolerance_(tolerance),
        is_voxel_by_voxel_(is_voxel_by_voxel),
        goes_on_(walk_.begin(grid, ray)) {}

  SUNDOG_HD bool covers(Vec3d point) const {
    return has_cube_ && max_component(max(low_ - point, point - low_ - splat(side_))) <= tolerance_;
  }

  /// False at the end of the walk, or if it has gone wrong.
  SUNDOG_HD bool next_cube() {
    if (!goes_on_ || verdict != WalkVerdict::Agrees) return false;
    const Vec3i voxel = walk_.voxel();
    if (min_component(voxel - grid_.low) < 0 || max_component(voxel - grid_.high) >= 0) {
      verdict = WalkVerdict::LeftTheGrid;
      return false;
    }
    const int shift = is_voxel_by_voxel_ ? 0 : grid_.cell_at(voxel).shift;
    low_ = cube_corner(voxel, shift).as<double>();
    side_ = 1 << shift;
    has_cube_ = true;
    const float enter = walk_.t();
    goes_on_ = walk_.step(grid_, shift);
    if (!(walk_.t() >= enter) || !covers(point_at(enter)) || !covers(point_at(walk_.t())))
      verdict = WalkVerdict::LeftTheRay;
    return true;
  }

  WalkVerdict verdict = WalkVerdict::Agrees;

 private:
  SUNDOG_HD Vec3d point_at(float t) const {
    return madd(ray_.direction.as<double>(), static_cast<double>(walk_.ray_distance(0)) + t, ray_.origin.as<double>());
  }

  const GridView& grid_;
  Ray ray_;
  double tolerance_;
  GridWalk walk_;
  Vec3d low_{};
  double side_ = 0;
  bool is_voxel_by_voxel_, goes_on_, has_cube_ = false;
};

/// The sparse walk's cubes must lie on the ray, and must cover in order each voxel that the ray passes. Both hold up to
/// the rounding of a float position, within which a ray along a face may be on either side.
SUNDOG_HD WalkVerdict compare_with_dense_walk(const GridView& grid, const Ray& ray, bool is_voxel_by_voxel) {
  const Vec3d origin = ray.origin.as<double>(), direction = ray.direction.as<double>();
  const Vec3d low = grid.domain.low.as<double>(), high = grid.domain.high.as<double>();
  const double tolerance = 16 * rounding_error * (max_component(abs(origin)) + max_component(high));
  WatchedWalk sparse(grid, ray, is_voxel_by_voxel, tolerance);

  double t = ray.t_min, end = ray.is_usable() && !grid.cells.empty() ? ray.t_max : -1;
  for (int axis = 0; axis < 3; ++axis) {
    const double near = low[axis] + tolerance - origin[axis], far = high[axis] - tolerance - origin[axis];
    if (near > far || (direction[axis] == 0 && (near > 0 || far < 0))) end = -1;
    if (direction[axis] == 0) continue;
    t = max(t, min(near / direction[axis], far / direction[axis]));
    end = min(end, max(near / direction[axis], far / direction[axis]));
  }
  const Vec3d entry = madd(direction, t, origin);
  Vec3d voxel{floor(entry.x), floor(entry.y), floor(entry.z)};
  while (t < end) {
    Vec3d exits = splat(end);
    for (int axis = 0; axis < 3; ++axis) {
      if (direction[axis] != 0)
        exits.set(axis, (voxel[axis] + (direction[axis] > 0 ? 1 : 0) - origin[axis]) / direction[axis]);
    }
    const int axis = largest_axis(-exits);
    const double exit = clamp(exits[axis], t, end);
    while (!sparse.covers(madd(direction, (t + exit) / 2, origin))) {
      if (!sparse.next_cube())
        return sparse.verdict == WalkVerdict::Agrees ? WalkVerdict::MissedAVoxel : sparse.verdict;
    }
    voxel.set(axis, voxel[axis] + (direction[axis] > 0 ? 1 : -1));
    t = exit;
  }
  while (sparse.next_cube()) {
  }
  return sparse.verdict;
}

}  // namespace sundog
