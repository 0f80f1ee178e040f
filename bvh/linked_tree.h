// A binary tree with links both ways: what every builder hands to the collapse.
#pragma once

#include <span>
#include <vector>

#include "bvh/binary_tree.h"

namespace sundog {

struct alignas(16) LinkedNode {
  Box box;
  uint32_t left, right;  ///< A leaf has its primitive in `left`.
};

/// A tree over n references has them as nodes 0 to n - 1, and its inner nodes after them.
struct LinkedView {
  Span<LinkedNode> nodes;
  Span<uint32_t> parents;  ///< The root's is no_index.

  SUNDOG_HD uint32_t leaves() const { return static_cast<uint32_t>((nodes.size + 1) / 2); }
  SUNDOG_HD bool is_leaf(uint32_t node) const { return node < leaves(); }

  SUNDOG_HD void link(uint32_t node, const Box& box, uint32_t left, uint32_t right) const {
    nodes[node] = {box, left, right};
    parents[left] = parents[right] = node;
  }
};

struct LinkedTree {
  std::vector<LinkedNode> nodes;
  std::vector<uint32_t> parents;
  uint32_t root = 0;

  LinkedView view() { return {{nodes.data(), nodes.size()}, {parents.data(), parents.size()}}; }
};

LinkedTree link_tree(std::span<const BinaryNode> nodes);

/// Moves subtrees to where they add the least area. Bittner, Hapala and Havran 2013, "Fast Insertion-Based Optimization
/// of Bounding Volume Hierarchies", with the parallel search of Meister and Bittner 2018. The result does not depend on
/// the number of threads.
void reinsert_subtrees(LinkedTree& tree);

}  // namespace sundog
