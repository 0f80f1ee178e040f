// Draws tentative collisions along a ray through a grid.
#pragma once

#include "core/random.h"
#include "volume/grid_walk.h"

namespace sundog {

/// Where a flight through a medium ended, and what its probability depends on.
struct Flight {
  bool stopped = false;
  float t = 0;
  float column = 0;         ///< The integral of the density bound up to there.
  uint32_t collisions = 0;  ///< Tentative ones, the last included.
};

/// An exponentially distributed column of density for a medium with this extinction.
SUNDOG_HD float sample_column(float extinction, uint32_t bits) {
  return extinction > 0 ? max(-logf(1 - to_unit(bits)), 0.0f) / extinction : infinity;
}

/// The density along a ray within one voxel cell, which is a cubic.
struct VoxelSegment {
  VoxelCorners corners;
  Vec3 start, direction;

  /// Two-point Gauss quadrature, exact for a cubic.
  SUNDOG_HD float column(float length) const {
    return (density(0.21132487f * length) + density(0.78867513f * length)) * length / 2;
  }

  /// How far the ray goes, up to `length`, to gather this column.
  SUNDOG_HD float invert(float wanted, float length) const {
    float t = 0;
    for (int halving = 0; halving < 24; ++halving) {
      length /= 2;
      if (column(t + length) < wanted) t += length;
    }
    return t;
  }

  SUNDOG_HD float density(float t) const {
    return corners.interpolate(min(max(madd(direction, t, start), splat(0.0f)), splat(1.0f)));
  }
};

/// One voxel, chosen with its trilinear weight: unbiased for whatever is linear in the density, at an eighth of the
/// loads. Hofmann and Evans 2021, "Efficient Unbiased Volume Path Tracing on the GPU".
SUNDOG_HD float stochastic_tap(const GridView& grid, const GridCell& brick, Vec3 point_in_brick, uint32_t x_bits,
                               uint32_t yz_bits) {
  const Vec3 jitter{to_unit(x_bits), to_unit(yz_bits << 16 | 0x8000), to_unit((yz_bits & 0xffff0000) | 0x8000)};
  return grid.corner_value(brick, min(max(floor_to_int(point_in_brick + jitter), splat(0)), splat(brick_side)));
}

/// A brick whose bound predicts more tentative collisions than this across its side is integrated voxel by voxel,
/// with the density as its own bound. That caps the work for a ray at a constant per voxel crossed, at any density.
constexpr float max_brick_collisions = 64;

/// Calls stop(density / bound, u) at each tentative collision until it returns true, as it must for a ratio of 1.
/// Collisions come at `extinction` times the bound per unit t. `peak_extinction` is that of the densest channel.
template <class Stop>
SUNDOG_HD Flight track_grid(const GridView& grid, const Ray& ray, float extinction, float peak_extinction,
                            PhiloxStream& random, Stop stop) {
  Flight flight;
  GridWalk walk;
  if (!walk.begin(grid, ray)) return flight;
  const float dense_bound = max_brick_collisions / brick_side * length(ray.direction) / peak_extinction;

  GridCell cell = grid.cell_at(walk.voxel());
  for (float t = 0;;) {
    const RandomBits bits = random.next();
    float remaining = sample_column(extinction, bits.a);
    bool is_exact = false;
    while (true) {
      const bool is_dense = cell.kind == GridCell::Kind::Brick && cell.high > dense_bound;
      const int shift = is_dense ? 0 : cell.shift;
      const float span = max(walk.exit(shift) - t, 0.0f);
      float column = cell.high * span;
      if (is_dense) {
        const VoxelSegment segment{voxel_corners(grid, cell, walk.voxel()),
                                   walk.point(t) - walk.voxel().template as<float>(), ray.direction};
        column = segment.column(span);
        if (remaining < column) t += segment.invert(remaining, span);
      } else if (remaining < column) {
        t += remaining / cell.high;
      }
      flight.column += min(remaining, column);
      is_exact = is_dense || cell.kind == GridCell::Kind::Uniform;
      if (remaining < column) break;

      remaining -= column;
      if (!walk.step(grid, shift)) return flight;
      t = walk.t();
      cell = grid.cell_at(walk.voxel());
    }

    ++flight.collisions;
    const Vec3 in_brick = walk.point(t) - cube_corner(walk.voxel(), brick_shift).template as<float>();
    const float ratio = is_exact ? 1 : min(stochastic_tap(grid, cell, in_brick, bits.b, bits.c) / cell.high, 1.0f);
    if (stop(ratio, to_unit(bits.d))) {
      flight.stopped = true;
      flight.t = walk.ray_distance(t);
      return flight;
    }
  }
}

}  // namespace sundog
