// Samples a grid at even steps along a ray, passing over the cells that cannot matter.
#pragma once

#include "core/spectrum.h"
#include "volume/grid_walk.h"
#include "volume/medium_view.h"

namespace sundog {

/// In voxels.
constexpr float min_march_step = 0.01f, max_march_step = 64;

/// A march ends at this optical depth, where less than a thousandth of the light is left, and calls it opaque.
constexpr float opaque_depth = 7;

struct MarchStep {
  float voxels;
  float jitter;  ///< Where in the first step the first sample lies, in [0, 1).
};

/// Sample i lies i + jitter steps from where the ray enters the grid, whichever cells were skipped. So skipping
/// changes no sample, and bricks leave no seams.
class Marcher {
 public:
  /// `ray` is in the grid's coordinates.
  SUNDOG_HD Marcher(const GridView& grid, const Ray& ray, MarchStep step)
      : is_over_(!walk_.begin(grid, ray)),
        stride_(step.voxels * inverse_sqrt(dot(ray.direction, ray.direction))),
        jitter_(step.jitter) {}

  /// Moves to the next cell that holds samples and that can_skip(cell) refuses. False when there is none.
  template <class CanSkip>
  SUNDOG_HD bool next_cell(const GridView& grid, const CanSkip& can_skip) {
    while (!is_over_) {
      const Vec3i voxel = walk_.voxel();
      cell_ = grid.cell_at(voxel, can_skip);
      is_over_ = !walk_.step(grid, cell_.shift);
      index_ = end_;
      end_ = max(static_cast<int>(ceilf(walk_.t() / stride_ - jitter_)), index_);
      ++cells_visited_;
      if (index_ == end_ || can_skip(cell_)) continue;
      first_ = (walk_.point(jitter_ * stride_) - cube_corner(voxel, brick_shift).as<float>()) * (1.0f / brick_side);
      return true;
    }
    index_ = end_;
    return false;
  }

  SUNDOG_HD const GridCell& cell() const { return cell_; }
  SUNDOG_HD bool is_uniform() const { return cell_.kind == GridCell::Kind::Uniform; }
  /// The next sample, and the first beyond the cell.
  SUNDOG_HD int index() const { return index_; }
  SUNDOG_HD int end() const { return end_; }
  SUNDOG_HD void skip(int samples) { index_ += samples; }

  /// Takes the next sample, in a brick.
  SUNDOG_HD float take_in_brick(const GridView& grid) {
    return brick_value(grid, cell_,
                       madd(walk_.direction() * (stride_ / brick_side), static_cast<float>(index_++), first_));
  }

  /// Takes the next sample, in any cell.
  SUNDOG_HD float take(const GridView& grid) {
    if (!is_uniform()) return take_in_brick(grid);
    ++index_;
    return cell_.high;
  }

  /// One step, in the ray's units.
  SUNDOG_HD float stride() const { return stride_; }
  SUNDOG_HD float distance_of(float index) const { return walk_.ray_distance((index + jitter_) * stride_); }
  SUNDOG_HD float index_at(float distance) const { return (distance - walk_.ray_distance(0)) / stride_ - jitter_; }
  SUNDOG_HD int cells_visited() const { return cells_visited_; }

 private:
  GridWalk walk_;
  bool is_over_;
  float stride_, jitter_;
  GridCell cell_;
  Vec3 first_{};  ///< Sample 0, in coordinates that run from 0 to 1 across the current brick.
  int index_ = 0, end_ = 0, cells_visited_ = 0;
};

/// The column of density at which a medium is opaque in every channel.
SUNDOG_HD float opaque_column(Spectrum extinction) { return min(opaque_depth / min_component(extinction), 1e30f); }

SUNDOG_HD Spectrum marched_transmittance(Spectrum extinction, float column) {
  return Spectrum::from_channels([=](int channel) {
    const float rate = extinction[channel];
    return rate * column < 0.9999f * opaque_depth ? expf(-rate * column) : 0;
  });
}

/// Sums a medium's density along a ray, front to back, as far as it is asked to. Each sample stands for the step
/// around it. The ray's direction has unit length.
class ColumnMarch {
 public:
  SUNDOG_HD ColumnMarch(const MediumView& medium, const Ray& ray, MarchStep step)
      : marcher_(medium.grid, medium.to_grid(medium.clip.clipped(ray)), step), start_(ray.t_min), end_(ray.t_max) {}

  /// Goes on until the column reaches `wanted`, and says whether it did.
  SUNDOG_HD bool reach(const MediumView& medium, float wanted) {
    if (medium.has_grid) {
      advance(medium, wanted, INT32_MAX);
    } else {
      column_ = min(wanted, min(end_ - start_, 1e30f));
    }
    return column_ >= wanted;
  }

  /// Where the column that was just reached lies.
  SUNDOG_HD float distance_of(const MediumView& medium, float reached) const {
    if (!medium.has_grid) return start_ + reached;
    const float excess = min((column_ - reached) / (medium.density(value_) * marcher_.stride()), 1.0f);
    return clamp(marcher_.distance_of(static_cast<float>(taken_) + 0.5f - excess), start_, end_);
  }

  /// The column of a grid up to a distance, which must not decrease from call to call.
  SUNDOG_HD float column_at(const MediumView& medium, float distance) {
    const float position = clamp(marcher_.index_at(distance) + 0.5f, -1.0f, 2e9f);
    const auto around = static_cast<int>(floorf(position));
    advance(medium, infinity, around + 1);
    const float beyond = taken_ == around ? static_cast<float>(around) + 1 - position : 0;
    return max(column_ - beyond * medium.density(value_) * marcher_.stride(), 0.0f);
  }

  SUNDOG_HD float column() const { return column_; }
  /// The grid's value at the last sample.
  SUNDOG_HD float value() const { return value_; }
  /// Cells visited and bricks sampled, so far.
  SUNDOG_HD int work() const { return marcher_.cells_visited() + samples_; }

 private:
  /// Until the column reaches `wanted` or sample `limit` is next.
  SUNDOG_HD void advance(const MediumView& medium, float wanted, int limit) {
    const auto is_empty = [&medium](const GridCell& cell) { return medium.density_bound(cell) == 0; };
    const float stride = marcher_.stride();
    while (column_ < wanted) {
      if (marcher_.index() == marcher_.end() && !marcher_.next_cell(medium.grid, is_empty)) return;
      const int stop = min(marcher_.end(), limit), left = stop - marcher_.index();
      if (left <= 0) return;
      if (marcher_.is_uniform()) {
        value_ = marcher_.cell().high;
        const float each = medium.density(value_) * stride;
        const float count = clamp(ceilf((wanted - column_) / each), 1.0f, static_cast<float>(left));
        column_ = madd(count, each, column_);
        marcher_.skip(min(static_cast<int>(count), left));
      } else {
        do {
          value_ = marcher_.take_in_brick(medium.grid);
          column_ = madd(medium.density(value_), stride, column_);
        } while (marcher_.index() < stop && column_ < wanted);
        samples_ += left - (stop - marcher_.index());
      }
      taken_ = marcher_.index() - 1;
    }
  }

  Marcher marcher_;
  float start_, end_, column_ = 0, value_ = 0;
  int taken_ = INT32_MIN, samples_ = 0;
};

/// Stratified samples cell by cell, for integrals whose steps may differ from one cell to the next.
class CellSampler {
 public:
  /// `ray` is in the grid's coordinates.
  SUNDOG_HD void begin(const GridView& grid, const Ray& ray, float jitter) {
    has_cells_ = walk_.begin(grid, ray);
    next_jitter_ = jitter;
    index_ = count_ = 0;
  }
  SUNDOG_HD void end() {
    has_cells_ = false;
    count_ = 0;
  }

  SUNDOG_HD bool has_samples() const { return index_ < count_; }
  SUNDOG_HD bool needs_cell() const { return has_cells_ && !has_samples(); }

  /// step_in(cell) gives the step in voxels, 0 to skip the cell, or infinity to take the middle of its range without
  /// reading any voxel.
  template <class StepIn>
  SUNDOG_HD void enter_cell(const GridView& grid, const StepIn& step_in) {
    const Vec3i voxel = walk_.voxel();
    cell_ = grid.cell_at(voxel, [&](const GridCell& table) { return step_in(table) == 0; });
    enter_ = walk_.t();
    const float step = step_in(cell_);
    has_cells_ = walk_.step(grid, cell_.shift);
    if (step == 0 || !(walk_.t() > enter_)) return;
    const float count = max(ceilf((walk_.t() - enter_) * length(walk_.direction()) / step), 1.0f);
    stride_ = (walk_.t() - enter_) / count;
    start_ = (walk_.point(enter_) - cube_corner(voxel, brick_shift).template as<float>()) * (1.0f / brick_side);
    index_ = 0;
    count_ = static_cast<int>(count);
    is_even_ = cell_.kind == GridCell::Kind::Uniform || step == infinity;
    jitter_ = next_jitter_;
    next_jitter_ = fraction(jitter_ + golden_step);
  }

  struct Sample {
    float value, distance, length;
  };

  /// Without its value.
  SUNDOG_HD Sample pass() {
    return {0, walk_.ray_distance(enter_ + (static_cast<float>(index_++) + jitter_) * stride_), stride_};
  }

  SUNDOG_HD Sample take(const GridView& grid) {
    const float t = (static_cast<float>(index_++) + jitter_) * stride_;
    return {is_even_ ? (cell_.low + cell_.high) / 2
                     : brick_value(grid, cell_, madd(walk_.direction(), t * (1.0f / brick_side), start_)),
            walk_.ray_distance(enter_ + t), stride_};
  }

 private:
  GridWalk walk_;
  GridCell cell_;
  Vec3 start_{};  ///< Where the ray enters the cell, in coordinates that run from 0 to 1 across its brick.
  float enter_ = 0, stride_ = 0, jitter_ = 0, next_jitter_ = 0;
  int index_ = 0, count_ = 0;
  bool has_cells_ = false, is_even_ = false;
};

/// Calls visit(value, distance, length) for a CellSampler's samples, until it returns false.
template <class StepIn, class Visit>
SUNDOG_HD void sample_cells(const GridView& grid, const Ray& ray, float jitter, StepIn step_in, Visit visit) {
  CellSampler sampler;
  for (sampler.begin(grid, ray, jitter); sampler.needs_cell();) {
    for (sampler.enter_cell(grid, step_in); sampler.has_samples();) {
      const auto [value, distance, length] = sampler.take(grid);
      if (!visit(value, distance, length)) return;
    }
  }
}

/// A CellSampler's steps for shadow rays. They are up to eight times as long where the optical depth of a voxel varies
/// little, and a brick whose density varies by under a tenth counts as constant. That share shrinks with steps below
/// half a voxel.
struct CoarseSteps {
  const MediumView* medium;
  float voxels, voxel_depth;

  /// Of the densest channel, along a ray in the grid's coordinates.
  SUNDOG_HD static float depth_of_voxel(const MediumView& medium, const Ray& ray) {
    return max_component(medium.properties.extinction) * inverse_sqrt(dot(ray.direction, ray.direction));
  }

  SUNDOG_HD float operator()(const GridCell& cell) const {
    const float bound = medium->density_bound(cell), spread = medium->transfer.empty() ? bound - cell.low : bound;
    if (bound == 0) return 0;
    return cell.low == cell.high || spread < min(0.2f * voxels, 0.1f) * bound
               ? infinity
               : voxels * clamp(0.5f / (voxel_depth * spread), 1.0f, 8.0f);
  }
};

SUNDOG_HD Spectrum coarse_transmittance(const MediumView& medium, const Ray& ray, MarchStep step) {
  const Spectrum extinction = to_spectrum(medium.properties.extinction);
  if (!medium.has_grid) return exp(extinction * -min(ray.t_max - ray.t_min, 1e30f));
  const Ray local = medium.to_grid(medium.clip.clipped(ray));
  const float opaque = opaque_column(extinction);
  float column = 0;
  const CoarseSteps steps{&medium, step.voxels, CoarseSteps::depth_of_voxel(medium, local)};
  sample_cells(medium.grid, local, step.jitter, steps, [&](float value, float /*distance*/, float length) {
    column = madd(medium.density(value), length, column);
    return column < opaque;
  });
  return marched_transmittance(extinction, column);
}

/// The highest opacity of the palette along a ray if that is above `peak`, and the grid's value there.
SUNDOG_HD bool find_peak(const MediumView& medium, const Ray& ray, MarchStep step, float& peak, float& peak_value) {
  const TransferView& palette = medium.palette;
  const bool rises = palette.opacity(infinity) > 0;
  const auto height = [&](float value) { return rises ? palette.share(value) : 1 - palette.share(value); };
  const auto is_lower = [&](const GridCell& cell) { return height(rises ? cell.high : cell.low) <= peak; };
  const float before = peak;
  Marcher marcher(medium.grid, medium.to_grid(medium.clip.clipped(ray)), step);
  while (peak < 1 && marcher.next_cell(medium.grid, is_lower)) {
    do {
      const float value = marcher.take(medium.grid);
      if (height(value) <= peak) continue;
      peak = height(value);
      peak_value = value;
    } while (marcher.index() < marcher.end() && !marcher.is_uniform());
  }
  return peak > before;
}

}  // namespace sundog
