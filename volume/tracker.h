// Draws tentative collisions along a ray through a grid.
#pragma once

#include "core/random.h"
#include "volume/grid_walk.h"
#include "volume/medium_view.h"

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

/// A brick whose bound predicts more tentative collisions than this across its side is taken voxel by voxel. That caps
/// the work for a ray at a constant per voxel crossed, at any density.
constexpr float max_brick_collisions = 64;

/// The grid's values are the density. In a dense brick they are integrated exactly, as their own bound.
struct LinearDensity {
  static constexpr bool is_linear = true;

  SUNDOG_HD static float bound(const GridCell& cell) { return cell.high; }
  SUNDOG_HD static bool can_skip(const GridCell& /*table*/) { return false; }  // empty cubes are uniform cells already
  SUNDOG_HD static float sample(const GridView& grid, const GridCell& brick, Vec3 point, const RandomBits& bits) {
    return stochastic_tap(grid, brick, point, bits.b, bits.c);
  }
};

/// A transfer function of the trilinear value is the density. In a dense brick each voxel cell gets a bound of its own.
struct MappedDensity {
  static constexpr bool is_linear = false;
  const MediumView* medium;

  SUNDOG_HD float bound(const GridCell& cell) const { return medium->density_bound(cell); }
  SUNDOG_HD bool can_skip(const GridCell& table) const { return bound(table) == 0; }
  SUNDOG_HD float sample(const GridView& grid, const GridCell& brick, Vec3 point, const RandomBits& /*bits*/) const {
    return medium->density(brick_value(grid, brick, point * (1.0f / brick_side)));
  }
};

/// Calls stop(density / bound, u) at each tentative collision until it returns true, as it must for a ratio of 1.
/// Collisions come at `extinction` times the bound per unit t. `peak_extinction` is that of the densest channel.
template <class Stop, class Density = LinearDensity>
SUNDOG_HD Flight track_grid(const GridView& grid, const Ray& ray, float extinction, float peak_extinction,
                            PhiloxStream& random, Stop stop, Density density = {}) {
  Flight flight;
  GridWalk walk;
  if (!walk.begin(grid, ray)) return flight;
  const float dense_bound = max_brick_collisions / brick_side * length(ray.direction) / peak_extinction;
  const auto can_skip = [&density](const GridCell& table) { return density.can_skip(table); };

  GridCell cell = grid.cell_at(walk.voxel(), can_skip);
  for (float t = 0;;) {
    const RandomBits bits = random.next();
    float remaining = sample_column(extinction, bits.a), bound = 0;
    bool is_exact = false;
    while (true) {
      bound = density.bound(cell);
      const bool is_dense = cell.kind == GridCell::Kind::Brick && bound > dense_bound;
      const int shift = is_dense ? 0 : cell.shift;
      const float span = max(walk.exit(shift) - t, 0.0f);
      if (is_dense && !Density::is_linear) bound = density.bound(voxel_corners(grid, cell, walk.voxel()).range());
      float column = bound * span;
      if (is_dense && Density::is_linear) {
        const VoxelSegment segment{voxel_corners(grid, cell, walk.voxel()),
                                   walk.point(t) - walk.voxel().template as<float>(), ray.direction};
        column = segment.column(span);
        if (remaining < column) t += segment.invert(remaining, span);
      } else if (remaining < column) {
        t += remaining / bound;
      }
      flight.column += min(remaining, column);
      is_exact = (is_dense && Density::is_linear) || cell.kind == GridCell::Kind::Uniform;
      if (remaining < column) break;

      remaining -= column;
      if (!walk.step(grid, shift)) return flight;
      t = walk.t();
      cell = grid.cell_at(walk.voxel(), can_skip);
    }

    ++flight.collisions;
    const Vec3 in_brick = walk.point(t) - cube_corner(walk.voxel(), brick_shift).template as<float>();
    const float ratio = is_exact ? 1 : min(density.sample(grid, cell, in_brick, bits) / bound, 1.0f);
    if (stop(ratio, to_unit(bits.d))) {
      flight.stopped = true;
      flight.t = walk.ray_distance(t);
      return flight;
    }
  }
}

}  // namespace sundog
