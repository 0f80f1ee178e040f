// The binary tree that wide trees are collapsed from.
#pragma once

#include <span>
#include <vector>

#include "bvh/layout.h"

namespace sundog {

/// Nodes are in depth-first order with one box a leaf, so a subtree over n boxes fills 2n - 1 consecutive nodes.
struct BinaryNode {
  Box box;
  uint32_t count = 0;  ///< Boxes below this node.
  uint32_t link = 0;   ///< A leaf's box, or the right child. The left child is the next node.
};

enum class SplitRule : uint8_t {
  SurfaceArea,  ///< Binned SAH: Wald 2007, "On fast Construction of SAH-based Bounding Volume Hierarchies".
  Median,       ///< Halves the count, so the depth is the logarithm of it.
};

/// The same tree for any number of threads. `boxes` must not be empty.
std::vector<BinaryNode> build_binary_tree(std::span<const Box> boxes, SplitRule rule);

/// With spatial splits, so a triangle may be under several leaves, and there are unused nodes between the subtrees.
/// Splits add at most `spare` references.
std::vector<BinaryNode> build_split_tree(std::span<const Leaf> leaves, size_t spare);

}  // namespace sundog
