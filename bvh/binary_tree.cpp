#include "bvh/binary_tree.h"

#include <algorithm>
#include <array>

#include "core/parallel.h"

namespace sundog {
namespace {

constexpr int max_bins = 32;
/// Subtrees over fewer boxes are built by one thread; larger ranges are also binned in pieces of `piece_size`.
constexpr size_t serial_size = 2048, piece_size = 32768;
/// Bounds the recursion on input that SAH peels one box at a time.
constexpr int max_sah_depth = 96;

struct Item {
  Box box;
  uint32_t index = 0;
};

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
  Vec3i bins(const Item& item) const { return min(((item.box.center() - low_) * scale_).as<int>(), splat(count_ - 1)); }

  /// `bins` holds count() bins for each axis in turn.
  void fill(std::span<const Item> items, std::span<Bin> bins) const {
    for (const Item& item : items) {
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

Split find_split(std::span<const Item> items, const Binning& binning) {
  const size_t size = 3 * static_cast<size_t>(binning.count());
  if (items.size() <= piece_size) {
    thread_local std::vector<Bin> bins;
    bins.assign(size, {});
    binning.fill(items, bins);
    return cheapest_split(bins, binning.count());
  }
  const size_t pieces = (items.size() + piece_size - 1) / piece_size;
  std::vector<Bin> bins(pieces * size);
  parallel_for(pieces, [&](size_t piece) {
    const std::span<const Item> rest = items.subspan(piece * piece_size);
    binning.fill(rest.first(std::min(rest.size(), piece_size)), std::span(bins).subspan(piece * size, size));
  });
  for (size_t bin = size; bin < bins.size(); ++bin) bins[bin % size].add(bins[bin]);
  return cheapest_split(bins, binning.count());
}

/// Reorders the items and returns how many go left: at least one, and not all.
size_t partition(std::span<Item> items, bool use_sah) {
  if (items.size() == 2) return 1;
  Box centers;
  for (const Item& item : items) centers.grow(item.box.center());
  if (use_sah) {
    const Binning binning(centers, static_cast<int>(std::min<size_t>(max_bins, 2 + items.size())));
    if (const Split split = find_split(items, binning); split.axis >= 0) {
      const auto is_left = [&](const Item& item) { return binning.bins(item)[split.axis] < split.first_right_bin; };
      return static_cast<size_t>(std::partition(items.begin(), items.end(), is_left) - items.begin());
    }
  }
  const int axis = largest_axis(centers.size());
  const size_t half = items.size() / 2;
  std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [axis](const Item& item) { return item.box.center()[axis]; });
  return half;
}

void build(std::span<Item> items, std::vector<BinaryNode>& nodes, uint32_t index, int sah_levels) {
  if (items.size() == 1) {
    nodes[index] = {items[0].box, 1, items[0].index};
    return;
  }
  const size_t left_count = partition(items, sah_levels > 0);
  const uint32_t left = index + 1, right = index + 2 * static_cast<uint32_t>(left_count);
  const auto build_side = [&](size_t side) {
    build(side == 0 ? items.first(left_count) : items.subspan(left_count), nodes, side == 0 ? left : right,
          sah_levels - 1);
  };
  if (items.size() > serial_size) {
    parallel_for(2, build_side);
  } else {
    build_side(0);
    build_side(1);
  }
  nodes[index] = {nodes[left].box, static_cast<uint32_t>(items.size()), right};
  nodes[index].box.grow(nodes[right].box);
}

}  // namespace

std::vector<BinaryNode> build_binary_tree(std::span<const Box> boxes, SplitRule rule) {
  std::vector<Item> items(boxes.size());
  parallel_for(items.size(), [&](size_t i) { items[i] = {boxes[i], static_cast<uint32_t>(i)}; }, piece_size);
  std::vector<BinaryNode> nodes(2 * items.size() - 1);
  build(items, nodes, 0, rule == SplitRule::SurfaceArea ? max_sah_depth : 0);
  return nodes;
}

}  // namespace sundog
