// From a binary tree to the eight-wide one with the least SAH cost, by the dynamic programme of Ylitie, Karras and
// Laine 2017. It runs on either processor: see host_processor.h.
#pragma once

#include <optional>
#include <vector>

#include "bvh/linked_tree.h"
#include "bvh/node_boxes.h"

namespace sundog {

/// A leaf test, relative to a node visit. It has fewer instructions but runs with fewer lanes active.
constexpr float leaf_test_cost = 0.5f;

/// How an inner node's subtree is best spread over the slots of a wide node.
struct alignas(16) CollapsePlan {
  float costs[node_width - 1];  ///< In at most i + 1 slots.
  /// Digit i, of four bits, is the left child's share of i + 1 slots, or 0 if one slot is cheapest.
  uint32_t left_slots;
};

struct PlannedTree {
  LinkedView tree;
  Span<CollapsePlan> plans;  ///< Of the inner nodes.

  /// One leaf, or two: a node for just those would cost more than it saves.
  SUNDOG_HD bool is_leaf_slot(uint32_t node) const {
    return tree.is_leaf(node) || (tree.is_leaf(tree.nodes[node].left) && tree.is_leaf(tree.nodes[node].right));
  }

  SUNDOG_HD CollapsePlan plan_of(uint32_t node) const {
    if (!tree.is_leaf(node)) return plans[node - tree.leaves()];
    CollapsePlan plan{};
    for (float& cost : plan.costs) cost = tree.nodes[node].box.half_area() * leaf_test_cost;
    return plan;
  }

  SUNDOG_HD uint32_t left_share(uint32_t node, uint32_t slots) const {
    return tree.is_leaf(node) ? 0 : plans[node - tree.leaves()].left_slots >> 4 * (slots - 1) & 15;
  }
};

/// Climbs from a leaf. The second of two children to arrive plans their parent, and goes on.
struct PlanStep : PlannedTree {
  Span<uint32_t> arrivals;

  SUNDOG_HD void operator()(uint32_t leaf) const {
    for (uint32_t node = tree.parents[leaf]; node != no_index; node = tree.parents[node]) {
      if (hand_over(arrivals[node - tree.leaves()], 1) == 0) return;
      plans[node - tree.leaves()] = make_plan(node);
    }
  }

  SUNDOG_HD CollapsePlan make_plan(uint32_t index) const {
    const LinkedNode node = tree.nodes[index];
    const CollapsePlan left = plan_of(node.left), right = plan_of(node.right);
    const float area = node.box.half_area();
    CollapsePlan own{};
    SUNDOG_UNROLL
    for (int slots = node_width; slots >= 2; --slots) {
      float least = infinity;
      uint32_t best_share = 1;
      SUNDOG_UNROLL
      for (int share = 1; share < slots; ++share) {
        const float cost = left.costs[share - 1] + right.costs[slots - share - 1];
        best_share = cost < least ? static_cast<uint32_t>(share) : best_share;
        least = min(cost, least);
      }
      if (slots == node_width) {
        own.costs[0] = tree.is_leaf(node.left) && tree.is_leaf(node.right) ? 2 * area * leaf_test_cost : area + least;
      } else {
        own.costs[slots - 1] = min(least, own.costs[0]);
        best_share = least > own.costs[0] ? 0 : best_share;
      }
      own.left_slots |= best_share << 4 * (slots - 1);
    }
    return own;
  }
};

struct alignas(16) NodeSlots {
  uint32_t children[node_width];  ///< Binary nodes, or no_index.
};

/// The wide nodes at one depth.
struct TreeLevel {
  Span<uint32_t> tops;  ///< The binary node that each stands for.
  Span<NodeSlots> slots;
  /// Child nodes in the high half and leaves in the low: each node's own, and then the sum of those before it. The last
  /// entry is the total.
  Span<uint64_t> counts;
  uint32_t first_node, first_leaf;
};

struct ChooseChildrenStep : PlannedTree {
  TreeLevel level;

  SUNDOG_HD void operator()(uint32_t i) const {
    // A subtree with a share of n slots may use its own and the n - 1 after it.
    uint32_t found[node_width] = {level.tops[i]}, shares[node_width] = {node_width};
    for (int slot = 0; slot < node_width; ++slot) {
      while (shares[slot] > 1) {
        const uint32_t left = left_share(found[slot], shares[slot]);
        if (left == 0) break;
        found[slot + left] = tree.nodes[found[slot]].right;
        shares[slot + left] = shares[slot] - left;
        found[slot] = tree.nodes[found[slot]].left;
        shares[slot] = left;
      }
    }
    const Vec3 center = tree.nodes[level.tops[i]].box.center();
    NodeSlots slots;
    Vec3 offsets[node_width];
    uint64_t count = 0;
    SUNDOG_UNROLL
    for (int slot = 0; slot < node_width; ++slot) {
      const uint32_t child = slots.children[slot] = shares[slot] > 0 ? found[slot] : no_index;
      offsets[slot] = child == no_index ? Vec3{} : tree.nodes[child].box.center() - center;
      if (child != no_index) count += tree.is_leaf(child) ? 1 : is_leaf_slot(child) ? 2 : uint64_t{1} << 32;
    }
    arrange_slots(slots.children, offsets);
    level.slots[i] = slots;
    level.counts[i] = count;
    if (i == 0) level.counts[level.tops.size] = 0;
  }
};

struct ListChildrenStep : PlannedTree {
  TreeLevel level;
  Span<uint32_t> next_tops;

  SUNDOG_HD void operator()(uint32_t i) const {
    uint64_t next = level.counts[i] >> 32;
    for (const uint32_t child : level.slots[i].children) {
      if (child != no_index && !is_leaf_slot(child)) next_tops[next++] = child;
    }
  }
};

/// A wide tree in a processor's memory. Nodes lie level by level.
struct WideView {
  Span<WideNode> nodes;
  Span<uint32_t> order;  ///< The primitive of each leaf.
  Box bounds;
};

struct EncodeStep : PlannedTree {
  TreeLevel level;
  WideView wide;

  SUNDOG_HD void operator()(uint32_t i) const {
    const NodeSlots slots = level.slots[i];
    WideNode node{};
    node.first_child = level.first_node + static_cast<uint32_t>(level.tops.size + (level.counts[i] >> 32));
    node.first_leaf = level.first_leaf + static_cast<uint32_t>(level.counts[i]);
    const Quantizer quantizer(node, tree.nodes[level.tops[i]].box);
    uint32_t next_leaf = node.first_leaf;
    SUNDOG_UNROLL
    for (int slot = 0; slot < node_width; ++slot) {
      const uint32_t child = slots.children[slot];
      if (child == no_index) continue;
      const LinkedNode own = tree.nodes[child];
      quantizer.add(slot, own.box);
      if (is_leaf_slot(child)) {
        node.leaf_mask |= (tree.is_leaf(child) ? 0x0001 : 0x0101) << slot;
        wide.order[next_leaf++] = tree.is_leaf(child) ? own.left : tree.nodes[own.left].left;
      } else {
        node.node_mask |= 1 << slot;
      }
    }
    SUNDOG_UNROLL
    for (int slot = 0; slot < node_width; ++slot) {
      if (node.leaf_mask >> (node_width + slot) & 1)
        wide.order[next_leaf++] = tree.nodes[tree.nodes[slots.children[slot]].right].left;
    }
    wide.nodes[level.first_node + i] = node;
  }
};

/// The layout depends on the tree's shape alone. Gives nothing if there would be more than `max_depth` levels.
template <class Processor>
std::optional<WideView> collapse_tree(Processor& processor, const LinkedView& tree, uint32_t root, int max_depth) {
  const PlannedTree planned{tree, processor.template scratch<CollapsePlan>(tree.leaves())};
  processor.run(tree.leaves(), PlanStep{planned, processor.template zeros<uint32_t>(tree.leaves())});

  std::vector<TreeLevel> levels;
  uint32_t nodes = 0, leaves = 0;
  for (Span<uint32_t> tops = processor.place(std::span<const uint32_t>(&root, 1)); !tops.empty();) {
    if (static_cast<int>(levels.size()) == max_depth) return {};
    const TreeLevel level{tops, processor.template scratch<NodeSlots>(tops.size),
                          processor.template scratch<uint64_t>(tops.size + 1), nodes, leaves};
    levels.push_back(level);
    processor.run(tops.size, ChooseChildrenStep{planned, level});
    processor.exclusive_sum(level.counts);
    const uint64_t total = processor.read(level.counts.data + tops.size);
    nodes += static_cast<uint32_t>(tops.size);
    leaves += static_cast<uint32_t>(total);
    tops = processor.template scratch<uint32_t>(total >> 32);
    processor.run(level.tops.size, ListChildrenStep{planned, level, tops});
  }

  WideView wide{processor.template scratch<WideNode>(nodes), processor.template scratch<uint32_t>(leaves), {}};
  for (const TreeLevel& level : levels) processor.run(level.tops.size, EncodeStep{planned, level, wide});
  wide.bounds = processor.read(tree.nodes.data + root).box;
  return wide;
}

}  // namespace sundog
