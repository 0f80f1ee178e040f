#include "volume/statistics.h"

#include <algorithm>

#include "core/random.h"

namespace sundog {
namespace {

constexpr size_t max_sample_entries = 4096, max_sampled_voxels = 1 << 18;

std::vector<ValueSample::Entry> sampled_voxels(const SparseGrid& grid, bool is_scan) {
  const GridView view = grid.host_view();
  std::vector<ValueSample::Entry> entries;
  const auto count = [&](float value, double voxels) {
    if (voxels > 0 && (is_scan || value != view.background)) entries.push_back({value, voxels});
  };
  const size_t stride = 1 + view.values.size / view.brick_stride * 512 / max_sampled_voxels;
  const auto visit = [&](Vec3i corner, int side, const GridCell& cell) {
    const Vec3i first = max(corner, floor_to_int(view.domain.low) + splat(1)) - corner;
    const Vec3i end = min(corner + splat(side), floor_to_int(view.domain.high) + splat(1)) - corner;
    const Vec3d size = max(end - first, splat(0)).as<double>();
    if (cell.kind == GridCell::Kind::Uniform) {
      count(cell.high, size.x * size.y * size.z);
      return;
    }
    for (size_t i = hash(0U, corner.as<float>()) % stride; i < 512; i += stride) {
      const Vec3i at = VoxelSet::position(static_cast<int>(i));
      if (min_component(at - first) >= 0 && min_component(end - at) > 0)
        count(view.corner_value(cell, at), static_cast<double>(stride));
    }
  };
  grid.for_each_cell([](const GridCell& /*cell*/) { return false; }, visit);
  return entries;
}

}  // namespace

ValueSample::ValueSample(std::vector<Entry> entries) {
  std::ranges::sort(entries, {}, &Entry::value);
  std::vector<Entry> distinct;
  for (const Entry& entry : entries) {
    if (distinct.empty() || distinct.back().value != entry.value) distinct.push_back({entry.value, 0});
    distinct.back().voxels += entry.voxels;
  }
  // Rare values are joined to the one before. The commonest does not count towards what is rare.
  double total = 0, commonest = 0;
  for (const Entry& entry : distinct) {
    total += entry.voxels;
    commonest = max(commonest, entry.voxels);
  }
  const double rare = distinct.size() > max_sample_entries ? (total - commonest) / max_sample_entries : 0;
  for (const Entry& entry : distinct) {
    if (entries_.empty() || entry.voxels >= rare || entries_.back().voxels >= rare)
      entries_.push_back({entry.value, 0});
    entries_.back().voxels += entry.voxels;
  }
}

double ValueSample::voxels() const {
  double total = 0;
  for (const Entry& entry : entries_) total += entry.voxels;
  return total;
}

ValueSample ValueSample::within(float low, float high) const {
  ValueSample part;
  std::ranges::copy_if(entries_, std::back_inserter(part.entries_),
                       [=](const Entry& entry) { return entry.value >= low && entry.value <= high; });
  return part;
}

float ValueSample::quantile(double share) const {
  double left = share * voxels();
  for (const Entry& entry : entries_) {
    left -= entry.voxels;
    if (left <= 0) return entry.value;
  }
  return entries_.empty() ? 0 : entries_.back().value;
}

float ValueSample::threshold(float ceiling) const {
  const double count = voxels();
  double moment = 0, below = 0, moment_below = 0, best = 0;
  for (const Entry& entry : entries_) moment += entry.voxels * min(entry.value, ceiling);
  float chosen = quantile(0);
  for (size_t i = 0; i + 1 < entries_.size() && entries_[i].value < ceiling; ++i) {
    below += entries_[i].voxels;
    moment_below += entries_[i].voxels * entries_[i].value;
    const double separation = square(moment * below - moment_below * count) / (below * (count - below));
    if (separation > best) chosen = (entries_[i].value + min(entries_[i + 1].value, ceiling)) / 2;
    best = max(best, separation);
  }
  return chosen;
}

float GridStatistics::bright() const {
  const ValueSample above = sample.within(std::nextafter(range.low, infinity), infinity);
  return above.entries().empty() ? range.high : above.quantile(0.995);
}

GridStatistics measure_grid(const SparseGrid& grid, bool is_scan) {
  const Boxd box = transformed(grid.bounds(), grid.grid_to_world());
  return {.voxels = grid.nonzero_voxels(),
          .range = grid.range(),
          .sample = ValueSample(sampled_voxels(grid, is_scan)),
          .typical_column = grid.typical_column(),
          .voxel_size = grid.voxel_size(),
          .diagonal = box.empty() ? 0 : length(box.size())};
}

GridStatistics merged(const GridStatistics& a, const GridStatistics& b) {
  if (a.voxels == 0 || b.voxels == 0) return a.voxels == 0 ? b : a;
  GridStatistics both = a.typical_column >= b.typical_column ? a : b;
  std::vector<ValueSample::Entry> entries = a.sample.entries();
  entries.insert(entries.end(), b.sample.entries().begin(), b.sample.entries().end());
  both.sample = ValueSample(std::move(entries));
  both.range = {min(a.range.low, b.range.low), max(a.range.high, b.range.high)};
  both.diagonal = max(a.diagonal, b.diagonal);
  both.frames = a.frames + b.frames;
  return both;
}

}  // namespace sundog
