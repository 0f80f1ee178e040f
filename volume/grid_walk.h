// Walks a ray through the cubes of a sparse grid.
#pragma once

#include "core/ray.h"
#include "volume/grid.h"

namespace sundog {

/// An integer voxel says where the ray is; distances only choose the face by which it leaves. Each step moves the
/// voxel forward on one axis and backward on none, so the walk stays inside the grid's bounds and ends within the sum
/// of their sides, whatever the rounding.
class GridWalk {
 public:
  /// `ray` is in the grid's coordinates. False if it misses the bounds.
  SUNDOG_HD bool begin(const GridView& grid, const Ray& ray) {
    if (!ray.is_usable() || grid.cells.empty()) return false;
    reciprocal_ = safe_reciprocal(ray.direction);
    const Vec3 low = grid.domain.low, high = grid.domain.high;
    const Vec3 to_low = (low - ray.origin) * reciprocal_, to_high = (high - ray.origin) * reciprocal_;
    start_ = max(max_component(min(to_low, to_high)), ray.t_min);
    if (!(start_ < min(min_component(max(to_low, to_high)), ray.t_max))) return false;

    // Distances count from the entry point, where floats are dense even for a distant camera.
    origin_ = min(max(ray.at(start_), low), high);
    direction_ = ray.direction;
    end_ = min(min_component(max((low - origin_) * reciprocal_, (high - origin_) * reciprocal_)), ray.t_max - start_);
    steps_ = {};
    t_ = 0;
    voxel_ = min(floor_to_int(origin_), grid.high - splat(1));
    return true;
  }

  SUNDOG_HD Vec3i voxel() const { return voxel_; }
  SUNDOG_HD Vec3 direction() const { return direction_; }
  /// Where the walk is, counted from the entry point.
  SUNDOG_HD float t() const { return t_; }
  SUNDOG_HD float ray_distance(float t) const { return start_ + t; }
  SUNDOG_HD Vec3 point(float t) const { return madd(direction_, t, origin_); }

  /// Where the ray leaves the aligned cube with sides of 2^shift around the voxel, or ends.
  SUNDOG_HD float exit(int shift) const { return max(min(min_component(face_distances(shift)), end_), t_); }

  /// Moves to that exit, and into the voxel beyond the cube. False when the walk is over.
  SUNDOG_HD bool step(const GridView& grid, int shift) {
    steps_.step(static_cast<uint32_t>(sum(grid.high - grid.low)));
    const Vec3 faces = face_distances(shift);
    const int exit_axis = largest_axis(-faces);
    t_ = max(min(faces[exit_axis], end_), t_);
    if (t_ >= end_) return false;
    const Vec3i corner = cube_corner(voxel_, shift), estimate = floor_to_int(point(t_));
    SUNDOG_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int first = corner[axis], last = min(first + (1 << shift), grid.high[axis]) - 1;
      const int lowest = max(first, grid.low[axis]);
      const bool forward = reciprocal_[axis] > 0;
      const int across = forward ? last + 1 : lowest - 1;
      const int along =
          forward ? clamp(estimate[axis], voxel_[axis], last) : clamp(estimate[axis], lowest, voxel_[axis]);
      voxel_.set(axis, axis == exit_axis ? across : along);
    }
    return grid.contains(voxel_);
  }

 private:
  SUNDOG_HD Vec3 face_distances(int shift) const {
    const int side = 1 << shift;
    const Vec3i far{reciprocal_.x > 0 ? side : 0, reciprocal_.y > 0 ? side : 0, reciprocal_.z > 0 ? side : 0};
    return ((cube_corner(voxel_, shift) + far).as<float>() - origin_) * reciprocal_;
  }

  Vec3 origin_{}, direction_{}, reciprocal_{};
  Vec3i voxel_{};
  float start_ = 0, t_ = 0, end_ = 0;
  StepCount steps_;
};

}  // namespace sundog
