#include "bvh/wide_tree.h"

#include <algorithm>
#include <array>

#include "bvh/binary_tree.h"
#include "core/parallel.h"
#include "core/prefix_sum.h"

namespace sundog {
namespace {

constexpr int width = 8;
constexpr uint32_t leaves_per_slot = 2;
/// A leaf test, relative to a node visit. It has fewer instructions but runs with fewer lanes active.
constexpr float leaf_cost = 0.5f;

/// The binary nodes that become the children of one wide node, by slot.
using Slots = std::array<uint32_t, width>;

/// Finds the cheapest way to cut a binary tree into wide nodes, by the dynamic programme of Ylitie et al. 2017.
class Collapse {
 public:
  explicit Collapse(const std::vector<BinaryNode>& nodes) : nodes_(nodes), plans_(nodes.size()) { plan(0); }

  bool is_leaf_slot(uint32_t node) const { return plans_[node].is_leaf_slot; }

  /// The children of the wide node that stands for `node`, in no particular order, padded with no_index.
  Slots children(uint32_t node) const {
    Slots found;
    found.fill(no_index);
    int count = 0;
    gather(node, nodes_[node].count == 1 ? 1 : width, found, count);
    return found;
  }

 private:
  struct Plan {
    std::array<float, width - 1> costs;     ///< Of this subtree in at most i + 1 slots.
    std::array<uint8_t, width> left_slots;  ///< The left child's share of i + 1 slots; 0 if one slot is cheapest.
    bool is_leaf_slot;
  };

  void plan(uint32_t index) {
    const BinaryNode& node = nodes_[index];
    Plan& own = plans_[index];
    const float area = node.box.half_area();
    const float as_leaves =
        node.count <= leaves_per_slot ? area * leaf_cost * static_cast<float>(node.count) : infinity;
    if (node.count == 1) {
      own.costs.fill(as_leaves);
      own.is_leaf_slot = true;
      return;
    }
    if (node.count > 4096) {
      parallel_for(2, [&](size_t side) { plan(side == 0 ? index + 1 : node.link); });
    } else {
      plan(index + 1);
      plan(node.link);
    }

    const Plan &left = plans_[index + 1], &right = plans_[node.link];
    std::array<float, width> shared{};
    for (int slots = 2; slots <= width; ++slots) {
      shared[slots - 1] = infinity;
      own.left_slots[slots - 1] = 1;
      for (int share = 1; share < slots; ++share) {
        const float cost = left.costs[share - 1] + right.costs[slots - share - 1];
        if (cost >= shared[slots - 1]) continue;
        shared[slots - 1] = cost;
        own.left_slots[slots - 1] = static_cast<uint8_t>(share);
      }
    }
    const float as_node = area + shared[width - 1];
    own.is_leaf_slot = node.count <= leaves_per_slot && as_leaves <= as_node;
    own.costs[0] = min(as_leaves, as_node);
    for (int slots = 2; slots < width; ++slots) {
      if (shared[slots - 1] > own.costs[0]) own.left_slots[slots - 1] = 0;
      own.costs[slots - 1] = min(shared[slots - 1], own.costs[0]);
    }
  }

  void gather(uint32_t node, int slots, Slots& found, int& count) const {
    const int share = plans_[node].left_slots[slots - 1];
    if (share == 0) {
      found[count++] = node;
      return;
    }
    gather(node + 1, share, found, count);
    gather(nodes_[node].link, slots - share, found, count);
  }

  const std::vector<BinaryNode>& nodes_;
  std::vector<Plan> plans_;
};

/// Swaps children between slots until each lies as far towards its slot's corner as swaps can bring it.
Slots arrange(Slots slots, const std::vector<BinaryNode>& nodes, const Box& parent) {
  std::array<Vec3, width> offsets{};
  for (int slot = 0; slot < width; ++slot) {
    if (slots[slot] != no_index) offsets[slot] = nodes[slots[slot]].box.center() - parent.center();
  }
  const Box directions{splat(-1.0f), splat(1.0f)};
  bool improved = true;
  for (int round = 0; improved && round < width; ++round) {
    improved = false;
    for (int a = 0; a < width; ++a) {
      for (int b = a + 1; b < width; ++b) {
        if (dot(offsets[a] - offsets[b], directions.corner(a) - directions.corner(b)) >= 0) continue;
        std::swap(slots[a], slots[b]);
        std::swap(offsets[a], offsets[b]);
        improved = true;
      }
    }
  }
  return slots;
}

/// Sets the node's grid and planes. Boxes grow by the part of intersect_children()'s error that follows the node's
/// size, which includes a 512th of a step from the byte bias, and are then rounded outward.
void quantize(WideNode& node, const Slots& slots, const std::vector<BinaryNode>& nodes, const Box& parent) {
  const double slack = std::max(max_component(parent.size()) * 0x1p-20, 1e-30);
  for (int axis = 0; axis < 3; ++axis) {
    const double padding = slack + parent.size()[axis] * 0x1p-15;
    const float origin = std::nextafter(static_cast<float>(parent.low[axis] - padding), -infinity);
    const auto exact_step = static_cast<float>((parent.high[axis] + padding - origin) / 254.9);
    node.origin.set(axis, origin);
    node.steps[axis] = static_cast<uint16_t>((float_bits(exact_step) >> 16) + 1);

    std::array<uint8_t, width> lows{}, highs{};
    for (int slot = 0; slot < width; ++slot) {
      if (slots[slot] == no_index) continue;
      const Box& box = nodes[slots[slot]].box;
      const double step = node.step(axis), margin = std::max(padding, slack + step / 256);
      lows[slot] = static_cast<uint8_t>(clamp(std::floor((box.low[axis] - margin - origin) / step), 0.0, 255.0));
      highs[slot] = static_cast<uint8_t>(clamp(std::ceil((box.high[axis] + margin - origin) / step), 0.0, 255.0));
    }
    node.planes[axis] = {std::bit_cast<Bytes8>(lows), std::bit_cast<Bytes8>(highs)};
  }
}

/// Lays the tree out one level at a time, so that the nodes of a level are encoded in parallel.
WideTree collapse_tree(const std::vector<BinaryNode>& nodes) {
  const Collapse collapse(nodes);
  WideTree tree{.bounds = nodes[0].box, .depth = 0};
  for (std::vector<uint32_t> level{0}; !level.empty(); ++tree.depth) {
    const size_t first_node = tree.nodes.size(), first_leaf = tree.order.size();
    tree.nodes.resize(first_node + level.size());
    std::vector<Slots> slots(level.size());
    std::vector<uint8_t> node_counts(level.size()), leaf_counts(level.size());
    const auto encode = [&](size_t i) {
      WideNode& node = tree.nodes[first_node + i];
      slots[i] = arrange(collapse.children(level[i]), nodes, nodes[level[i]].box);
      quantize(node, slots[i], nodes, nodes[level[i]].box);
      for (int slot = 0; slot < width; ++slot) {
        const uint32_t child = slots[i][slot];
        if (child == no_index) continue;
        if (collapse.is_leaf_slot(child)) {
          node.leaf_mask |= (nodes[child].count == 1 ? 0x0001 : 0x0101) << slot;
        } else {
          node.node_mask |= 1 << slot;
        }
      }
      node_counts[i] = static_cast<uint8_t>(count_bits(node.node_mask));
      leaf_counts[i] = static_cast<uint8_t>(count_bits(node.leaf_mask));
    };
    parallel_for(level.size(), encode, 256);

    const std::vector<uint64_t> node_starts = prefix_sums(node_counts), leaf_starts = prefix_sums(leaf_counts);
    std::vector<uint32_t> next_level(node_starts.back());
    tree.order.resize(first_leaf + leaf_starts.back());
    const auto link = [&](size_t i) {
      WideNode& node = tree.nodes[first_node + i];
      node.first_child = static_cast<uint32_t>(tree.nodes.size() + node_starts[i]);
      node.first_leaf = static_cast<uint32_t>(first_leaf + leaf_starts[i]);
      size_t next_node = node_starts[i], next_leaf = node.first_leaf;
      for (int bit = 0; bit < 2 * width; ++bit) {
        const uint32_t child = slots[i][bit % width];
        if (node.node_mask >> bit & 1) next_level[next_node++] = child;
        if (node.leaf_mask >> bit & 1) {
          tree.order[next_leaf++] = nodes[nodes[child].count == 1 ? child : child + 1 + bit / width].link;
        }
      }
    };
    parallel_for(level.size(), link, 1024);
    level = std::move(next_level);
  }
  return tree;
}

}  // namespace

WideTree build_wide_tree(std::span<const Box> boxes, int max_depth) {
  if (boxes.empty()) return {.nodes = {WideNode{}}};
  WideTree tree = collapse_tree(build_binary_tree(boxes, SplitRule::SurfaceArea));
  if (tree.depth > max_depth) tree = collapse_tree(build_binary_tree(boxes, SplitRule::Median));
  assert(tree.depth <= max_depth);
  return tree;
}

}  // namespace sundog
