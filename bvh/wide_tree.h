// Builds one compressed eight-wide tree over boxes.
#pragma once

#include <span>
#include <vector>

#include "bvh/layout.h"

namespace sundog {

struct WideTree {
  std::vector<WideNode> nodes;  ///< The root first. Never empty.
  std::vector<uint32_t> order;  ///< For each leaf, the box that it stands for.
  Box bounds;
  int depth = 1;
};

/// `boxes` are finite, and there are at most 2^max_depth of them. Should the SAH tree be deeper than `max_depth`,
/// median splits take its place, and those cannot be.
WideTree build_wide_tree(std::span<const Box> boxes, int max_depth = max_tree_depth);

}  // namespace sundog
