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
/// Glossy tissue is solid or empty, so in it nearly all of a brick's tentative collisions would come to nothing.
constexpr float max_glossy_brick_collisions = 12;
/// Far more than the longest grid can have, at that rate.
constexpr uint32_t max_collisions = 1 << 26;

/// The grid's values are the density. In a dense brick they are integrated exactly, as their own bound.
struct LinearDensity {
  static constexpr bool is_linear = true;
  const MediumView* medium = nullptr;  ///< Not needed.

  SUNDOG_HD static float brick_collisions() { return max_brick_collisions; }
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

  SUNDOG_HD float brick_collisions() const {
    return medium->gloss > 0 ? max_glossy_brick_collisions : max_brick_collisions;
  }
  SUNDOG_HD float bound(const GridCell& cell) const { return medium->density_bound(cell); }
  SUNDOG_HD bool can_skip(const GridCell& table) const { return bound(table) == 0; }
  SUNDOG_HD float sample(const GridView& grid, const GridCell& brick, Vec3 point, const RandomBits& /*bits*/) const {
    return medium->density(brick_value(grid, brick, point * (1.0f / brick_side)));
  }
};

/// For a volume that flows. Its bounds are too loose to go by at any density, so that is capped at an optical depth
/// of 8 in a voxel.
struct FlowingDensity {
  static constexpr bool is_linear = false;
  const MediumView* medium;
  float frames;

  SUNDOG_HD static float brick_collisions() { return infinity; }
  SUNDOG_HD float bound(const GridCell& cell) const {
    return min(medium->density_bound(cell), medium->max_density / 8);
  }
  SUNDOG_HD static bool can_skip(const GridCell& /*table*/) { return false; }
  SUNDOG_HD float sample_on_lattice(Vec3 place, const RandomBits& bits) const {
    const FlowView& flow = medium->flow;
    const Vec3 velocity = flow.velocity_on_lattice(place, hash(bits.b, bits.c));
    const Vec3 point = madd(medium->world_to_grid.vector(velocity), -frames, place + flow.corner);
    const Vec3i voxel = floor_to_int(point);
    if (!medium->grid.contains(voxel)) return 0;
    if (!medium->transfer.empty()) return medium->density(grid_value(medium->grid, point));
    const GridCell cell = medium->grid.cell_at(voxel);
    if (cell.kind == GridCell::Kind::Uniform) return cell.high;
    return stochastic_tap(medium->grid, cell, point - cube_corner(voxel, brick_shift).as<float>(), bits.b, bits.c);
  }
};

template <class Density>
constexpr bool is_flowing = std::is_same_v<Density, FlowingDensity>;

/// A flight in two kinds of step: through one cell, or deciding one tentative collision.
template <class Density>
class Tracker {
 public:
  /// Collisions come at `extinction` times the bound per unit t. `peak_extinction` is that of the densest channel.
  SUNDOG_HD void begin(const GridView& grid, const Ray& ray, float extinction, float peak_extinction,
                       PhiloxStream& random, Density density) {
    state_ = State::Left;
    flight_ = {};
    if (!walk_.begin(grid, ray)) return;
    dense_bound_ = density.brick_collisions() / brick_side * length(ray.direction) / peak_extinction;
    enter_cell(grid, density);
    draw(extinction, random);
  }

  SUNDOG_HD bool is_walking() const { return state_ == State::Walking; }
  SUNDOG_HD bool is_colliding() const { return state_ == State::Colliding; }

  SUNDOG_HD void walk(const GridView& grid, Density density) {
    bound_ = density.bound(cell_);
    const bool is_dense = !is_flowing<Density> && cell_.kind == GridCell::Kind::Brick && bound_ > dense_bound_;
    const int shift = is_dense ? 0 : cell_.shift;
    const float span = max(walk_.exit(shift) - t_, 0.0f);
    if (is_dense && !Density::is_linear) bound_ = density.bound(voxel_corners(grid, cell_, walk_.voxel()).range());
    float column = bound_ * span;
    if (is_dense && Density::is_linear) {
      const VoxelSegment segment{voxel_corners(grid, cell_, walk_.voxel()),
                                 walk_.point(t_) - walk_.voxel().template as<float>(), walk_.direction()};
      column = segment.column(span);
      if (remaining_ < column) t_ += segment.invert(remaining_, span);
    } else if (remaining_ < column) {
      t_ += remaining_ / bound_;
    }
    flight_.column += min(remaining_, column);
    if (remaining_ < column) {
      state_ = State::Colliding;
    } else if (walk_.step(grid, shift)) {
      remaining_ -= column;
      enter_cell(grid, density);
    } else {
      state_ = State::Left;
    }
  }

  /// Calls stop(density / bound, u), which must return true for a ratio of 1.
  template <class Stop>
  SUNDOG_HD void collide(const GridView& grid, float extinction, PhiloxStream& random, Density density, Stop stop) {
    ++flight_.collisions;
    if constexpr (is_checked_build) check(flight_.collisions < max_collisions, Check::Stall, flight_.collisions);
    const bool is_exact = cell_.kind == GridCell::Kind::Uniform || (Density::is_linear && cell_.high > dense_bound_);
    const auto sample = [&] {
      if constexpr (is_flowing<Density>) {
        return density.sample_on_lattice(walk_.point(t_), bits_);
      } else {
        return density.sample(grid, cell_,
                              walk_.point(t_) - cube_corner(walk_.voxel(), brick_shift).template as<float>(), bits_);
      }
    };
    const float ratio = is_exact ? 1 : min(sample() / (Density::is_linear ? cell_.high : bound_), 1.0f);
    if (stop(ratio, to_unit(bits_.d))) {
      state_ = State::Stopped;
    } else {
      draw(extinction, random);
    }
  }

  SUNDOG_HD Flight flight() const {
    return {state_ == State::Stopped, state_ == State::Stopped ? walk_.ray_distance(t_) : 0, flight_.column,
            flight_.collisions};
  }

 private:
  enum class State : uint8_t { Walking, Colliding, Stopped, Left };

  SUNDOG_HD void enter_cell(const GridView& grid, Density density) {
    t_ = walk_.t();
    cell_ = grid.cell_at(walk_.voxel(), [&density](const GridCell& table) { return density.can_skip(table); });
  }

  SUNDOG_HD void draw(float extinction, PhiloxStream& random) {
    bits_ = random.next();
    remaining_ = sample_column(extinction, bits_.a);
    state_ = State::Walking;
  }

  GridWalk walk_;
  GridCell cell_;
  RandomBits bits_{};
  Flight flight_;
  float t_ = 0, remaining_ = 0, bound_ = 0, dense_bound_ = 0;
  State state_ = State::Left;
};

/// A whole flight: calls stop(density / bound, u) at each tentative collision until it returns true.
template <class Stop, class Density = LinearDensity>
SUNDOG_HD Flight track_grid(const GridView& grid, const Ray& ray, float extinction, float peak_extinction,
                            PhiloxStream& random, Stop stop, Density density = {}) {
  Tracker<Density> tracker;
  tracker.begin(grid, ray, extinction, peak_extinction, random, density);
  while (tracker.is_walking()) {
    while (tracker.is_walking()) tracker.walk(grid, density);
    if (tracker.is_colliding()) tracker.collide(grid, extinction, random, density, stop);
  }
  return tracker.flight();
}

/// Ratio tracking (Novak, Selle and Jarosz 2014) with Russian roulette.
struct RatioTracking {
  float passed = 1;

  SUNDOG_HD bool stops(float ratio, float u) {
    constexpr float roulette_level = 0.25f;
    passed *= 1 - ratio;
    if (passed < roulette_level) passed = u * roulette_level < passed ? roulette_level : 0;
    return passed == 0;
  }
};

}  // namespace sundog
