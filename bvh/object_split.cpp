#include <algorithm>

#include "bvh/splits.h"

namespace sundog {
namespace {

constexpr int max_bins = 32;

struct Bin {
  Box box;
  uint32_t count = 0;

  void add(const Bin& other) {
    box.grow(other.box);
    count += other.count;
  }
  float cost() const { return box.half_area() * static_cast<float>(count); }
};

/// Maps the centres of boxes to equal bins along each axis.
class Binning {
 public:
  Binning(const Box& centers, int count) : low_(centers.low), count_(count) {
    for (int axis = 0; axis < 3; ++axis) {
      const float size = centers.size()[axis];
      scale_.set(axis, size > 1e-30f ? static_cast<float>(count) / size : 0);
    }
  }

  int count() const { return count_; }
  Vec3i bins(const Reference& item) const {
    return min(((item.box.center() - low_) * scale_).as<int>(), splat(count_ - 1));
  }

  /// `bins` holds count() bins for each axis in turn.
  void fill(std::span<const Reference> items, std::span<Bin> bins) const {
    for (const Reference& item : items) {
      const Vec3i at = this->bins(item);
      for (int axis = 0; axis < 3; ++axis) bins[axis * count_ + at[axis]].add({item.box, 1});
    }
  }

 private:
  Vec3 low_, scale_{};
  int count_;
};

struct Split {
  int axis = -1;
  int first_right_bin = 0;
};

Split cheapest_split(std::span<const Bin> bins, int count) {
  Split best;
  float best_cost = infinity;
  for (int axis = 0; axis < 3; ++axis) {
    const std::span<const Bin> row = bins.subspan(static_cast<size_t>(axis) * count, count);
    float right_costs[max_bins];
    Bin left, right;
    for (int bin = count - 1; bin > 0; --bin) {
      right.add(row[bin]);
      right_costs[bin] = right.count > 0 ? right.cost() : infinity;
    }
    for (int bin = 1; bin < count; ++bin) {
      if (row[bin - 1].count == 0) continue;
      left.add(row[bin - 1]);
      const float cost = left.cost() + right_costs[bin];
      if (cost < best_cost) {
        best_cost = cost;
        best = {axis, bin};
      }
    }
  }
  return best;
}

Split find_split(std::span<const Reference> items, const Binning& binning) {
  const auto fill = [&binning](std::span<const Reference> piece, std::span<Bin> bins) { binning.fill(piece, bins); };
  return cheapest_split(fill_bins<Bin>(items, 3 * static_cast<size_t>(binning.count()), fill), binning.count());
}

}  // namespace

size_t partition_objects(std::span<Reference> items, bool use_sah) {
  if (items.size() == 2) return 1;
  Box centers;
  for (const Reference& item : items) centers.grow(item.box.center());
  if (use_sah) {
    const Binning binning(centers, static_cast<int>(std::min<size_t>(max_bins, 2 + items.size())));
    if (const Split split = find_split(items, binning); split.axis >= 0) {
      const auto is_left = [&](const Reference& item) {
        return binning.bins(item)[split.axis] < split.first_right_bin;
      };
      return static_cast<size_t>(std::partition(items.begin(), items.end(), is_left) - items.begin());
    }
  }
  const int axis = largest_axis(centers.size());
  const size_t half = items.size() / 2;
  std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [axis](const Reference& item) { return item.box.center()[axis]; });
  return half;
}

}  // namespace sundog
