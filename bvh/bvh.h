// The two-level hierarchy: one tree over the world's own primitives and its instances, and one for each prototype.
#pragma once

#include <vector>

#include "bvh/tree_choice.h"
#include "core/memory.h"

namespace sundog {

struct BvhInput {
  struct Placement {
    uint32_t prototype = 0;
    Transform to_world;  ///< Invertible.
    uint32_t number_offset = 0;
    uint32_t label = 0;  ///< The caller's name for it.
  };

  std::vector<Leaf> world;
  std::vector<std::vector<Leaf>> prototypes;
  std::vector<Placement> placements;
};

/// False for a primitive without area, or with a coordinate that is not finite or is beyond max_coordinate.
bool is_usable(const Leaf& leaf);

struct LeafRange {
  uint32_t first, count;
};

/// What it takes to check or refit one of a hierarchy's trees.
struct TreeRecord {
  uint32_t root;
  std::vector<uint32_t> order;
  Box bounds;
  int depth;
  TreeOrigin origin;
};

struct Bvh {
  std::vector<WideNode> nodes;
  std::vector<Leaf> leaves;
  std::vector<TreeInstance> instances;
  Box bounds;
  bool is_plain = true;
  size_t dropped = 0;  ///< Unusable primitives and placements that were left out.
  double build_seconds = 0;
  /// The first leaf of each tree, the world's first.
  std::vector<uint32_t> tree_starts;
  std::vector<uint32_t> instance_labels;
  std::vector<TreeRecord> records;  ///< In the order of `tree_starts`.
  double device_seconds = 0;        ///< The sum of Tree::device_seconds.

  /// With links that count from its own root.
  ChosenTree copy_tree(size_t index) const;
  size_t bytes() const {
    return nodes.size() * sizeof(WideNode) + leaves.size() * sizeof(Leaf) + instances.size() * sizeof(TreeInstance);
  }

  /// Of the tree with this root: 0, or an instance's.
  LeafRange tree_leaves(uint32_t root) const;

  BvhView view(Memory& memory) const {
    return {memory.share(nodes), memory.share(leaves), memory.share(instances), is_plain};
  }
};

/// On the CPU, with each primitive in one leaf.
Bvh build_bvh(BvhInput input);
/// `earlier` is the hierarchy of the frame before, whose trees are kept or refitted where that saves time.
Bvh build_bvh(BvhInput input, const BuildGoal& goal, const Bvh* earlier = nullptr);

}  // namespace sundog
