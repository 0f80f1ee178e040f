#include "volume/statistics.h"

#include <array>
#include <numeric>
#include <span>

namespace sundog {
namespace {

constexpr size_t histogram_bins = 4096, max_sampled_bricks = 20'000;

std::vector<double> histogram(const SparseGrid& grid, bool is_scan) {
  const GridView view = grid.host_view();
  const ValueRange range = grid.range();
  const double scale = histogram_bins / max(static_cast<double>(range.high) - range.low, 1e-30);
  std::vector<double> bins(histogram_bins);
  const auto count = [&](float value, double voxels) {
    if (is_scan || value != view.background)
      bins[static_cast<size_t>(clamp((value - range.low) * scale, 0.0, histogram_bins - 1.0))] += voxels;
  };
  const size_t stride = 1 + view.values.size / brick_values / max_sampled_bricks;
  const auto visit = [&](Vec3i corner, int side, const GridCell& cell) {
    const Vec3i first = max(corner, floor_to_int(view.domain.low) + splat(1)) - corner;
    const Vec3i end = min(corner + splat(side), floor_to_int(view.domain.high) + splat(1)) - corner;
    const Vec3d size = max(end - first, splat(0)).as<double>();
    if (cell.kind == GridCell::Kind::Uniform) {
      count(cell.high, size.x * size.y * size.z);
    } else if (cell.link % stride == 0) {
      for (int i = 0; i < 512; ++i) {
        const Vec3i at = VoxelSet::position(i);
        if (min_component(at - first) >= 0 && min_component(end - at) > 0)
          count(view.corner_value(cell, at), static_cast<double>(stride));
      }
    }
  };
  grid.for_each_cell([](const GridCell& /*cell*/) { return false; }, visit);
  return bins;
}

/// How many bins go below the split that separates two classes best: Otsu 1979. Of equally good splits, the middle one.
size_t otsu_split(std::span<const double> bins) {
  double count = 0, moment = 0, below = 0, moment_below = 0, best = 0;
  for (size_t i = 0; i < bins.size(); ++i) {
    count += bins[i];
    moment += bins[i] * static_cast<double>(i);
  }
  size_t first = 0, last = 0;
  for (size_t i = 0; i + 1 < bins.size(); ++i) {
    below += bins[i];
    moment_below += bins[i] * static_cast<double>(i);
    if (below == 0 || below >= count) continue;
    const double separation = square(moment * below - moment_below * count) / (below * (count - below));
    if (separation > best) first = i + 1;
    if (separation >= best) last = i + 1;
    best = max(best, separation);
  }
  return (first + last) / 2;
}

}  // namespace

GridStatistics measure_grid(const SparseGrid& grid, bool is_scan) {
  const ValueRange range = grid.range();
  const std::vector<double> bins = histogram(grid, is_scan);
  const auto value_at = [range](size_t bin) { return range.at(static_cast<float>(bin) / histogram_bins); };
  size_t bright = bins.size();
  for (double left = std::reduce(bins.begin(), bins.end()) / 200; bright > 1 && bins[bright - 1] <= left; --bright)
    left -= bins[bright - 1];
  const size_t lower = otsu_split(bins), upper = lower + otsu_split(std::span(bins).subspan(lower));
  const Boxd box = transformed(grid.bounds(), grid.grid_to_world());
  return {.voxels = grid.nonzero_voxels(),
          .range = range,
          .bright = value_at(bright),
          .lower_threshold = value_at(lower),
          .upper_threshold = value_at(upper),
          .typical_column = grid.typical_column(),
          .voxel_size = grid.voxel_size(),
          .diagonal = box.empty() ? 0 : length(box.size())};
}

GridStatistics merged(const GridStatistics& a, const GridStatistics& b) {
  if (a.voxels == 0 || b.voxels == 0) return a.voxels == 0 ? b : a;
  GridStatistics both = a.voxels >= b.voxels ? a : b;
  both.range = {min(a.range.low, b.range.low), max(a.range.high, b.range.high)};
  both.bright = max(a.bright, b.bright);
  both.diagonal = max(a.diagonal, b.diagonal);
  return both;
}

}  // namespace sundog
