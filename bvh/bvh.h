// The two-level hierarchy: one tree over the world's own primitives and its instances, and one for each prototype.
#pragma once

#include <vector>

#include "bvh/layout.h"
#include "core/memory.h"
#include "core/names.h"

namespace sundog {

/// Fast trees are built in the least time, and the best are traced in the least. All give the same images.
enum class BvhChoice : uint8_t { Auto, Fast, Best };
constexpr Named<BvhChoice> bvh_choices[] = {
    {"auto", BvhChoice::Auto}, {"fast", BvhChoice::Fast}, {"best", BvhChoice::Best}};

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

  /// Of the tree with this root: 0, or an instance's.
  LeafRange tree_leaves(uint32_t root) const;

  BvhView view(Memory& memory) const {
    return {memory.share(nodes), memory.share(leaves), memory.share(instances), is_plain};
  }
};

Bvh build_bvh(BvhInput input);

}  // namespace sundog
