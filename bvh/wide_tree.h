// Builds one compressed eight-wide tree.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bvh/layout.h"

namespace sundog {

struct WideTree {
  std::vector<WideNode> nodes;  ///< Level by level, the root first. Never empty.
  std::vector<uint32_t> order;  ///< For each leaf, the box that it stands for.
  Box bounds;
  int depth = 1;
};

/// `boxes` are finite, and there are at most 2^max_depth of them. Should the SAH tree be deeper than `max_depth`,
/// median splits take its place, and those cannot be.
WideTree build_wide_tree(std::span<const Box> boxes, int max_depth = max_tree_depth);

/// With its leaves in their places.
struct Tree : WideTree {
  std::vector<Leaf> leaves;
  /// For a GPU's tree, the time from primitives in its memory to a tree there that can be traced.
  double device_seconds = 0;
};

/// By binned SAH. Here and below, the leaves are usable.
Tree build_binned_tree(const std::vector<Leaf>& leaves);
/// With spatial splits and reinsertion, so a triangle may be there several times.
Tree build_best_tree(const std::vector<Leaf>& leaves);

/// The work that a GPU can take over. The base class does it on the CPU, and gets the same trees.
class TreeBuilder {
 public:
  TreeBuilder() = default;
  TreeBuilder(const TreeBuilder&) = delete;
  TreeBuilder& operator=(const TreeBuilder&) = delete;
  virtual ~TreeBuilder() = default;

  /// By clustering, and takes the leaves, of which there is at least one. It leaves them and gives nothing if the tree
  /// would be poor or too deep, or if there is no room to build it.
  virtual std::optional<Tree> build(std::vector<Leaf>& leaves);
  /// Keeps the shape of a tree that was built over as many leaves. It is right however far they have moved.
  virtual Tree refit(const WideTree& earlier, const std::vector<Leaf>& leaves);
};

}  // namespace sundog
