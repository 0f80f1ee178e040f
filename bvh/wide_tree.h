// Builds one compressed eight-wide tree.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bvh/layout.h"
#include "core/unfilled_vector.h"

namespace sundog {

using Leaves = UnfilledVector<Leaf>;

struct WideTree {
  std::vector<WideNode> nodes;  ///< Level by level, the root first. Never empty.
  std::vector<uint32_t> order;  ///< For each leaf, the box that it stands for.
  Box bounds;
};

/// `boxes` are finite, and there are at most 2^max_depth of them. Should the SAH tree be deeper than `max_depth`,
/// median splits take its place, and those cannot be.
WideTree build_wide_tree(std::span<const Box> boxes, int max_depth = max_tree_depth);

/// With its leaves in their places.
struct Tree : WideTree {
  std::vector<Leaf> leaves;
};

/// By binned SAH. Here and below, the leaves are usable.
Tree build_binned_tree(std::span<const Leaf> leaves);
/// With spatial splits and reinsertion, so a triangle may be there several times.
Tree build_best_tree(std::span<const Leaf> leaves);

}  // namespace sundog
