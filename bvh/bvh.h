// The two-level hierarchy: one tree over the world's own primitives and its instances, and one for each prototype.
// Instances that move have a top tree of their own, so that the rest is never touched.
#pragma once

#include "bvh/tree_choice.h"

namespace sundog {

struct BvhInput {
  struct Placement {
    uint32_t prototype = 0;
    Transform to_world;                                       ///< Invertible.
    uint32_t number_offset = 0, label = 0, owner_offset = 0;  ///< As in TreeInstance.
    std::optional<Transform> end;  ///< For one that moves within a segment, as in TreeInstance::moves.
    uint32_t corners_offset = 0, corners_step = 0;
  };

  Leaves world;
  std::vector<Leaves> prototypes;
  std::vector<Placement> placements;
};

/// Returns how many there were. The rest may change their order.
size_t drop_unusable(Leaves& leaves);

/// It never changes.
struct Bvh {
  std::shared_ptr<TreeStore> store;
  std::vector<StoredTree> trees;  ///< The top tree, and then the prototypes.
  ArenaRange instances;
  /// The hierarchy that these instances move in, and the nodes that join the two.
  std::shared_ptr<const Bvh> still;
  ArenaRange joint;
  Box bounds;
  bool is_plain = true;
  size_t primitives = 0;  ///< That the trees were built over.
  size_t dropped = 0;     ///< Unusable primitives and placements that were left out.
  double build_seconds = 0;

  bool empty() const { return trees.front().leaves.count == 0 && (!still || still->empty()); }
  uint32_t root() const { return joint.count > 0 ? joint.first : trees.front().nodes.first; }
  /// Of the nodes, leaves and instances.
  size_t bytes() const;
  /// Every leaf, once for each time that it is placed.
  std::vector<LeafRun> leaf_runs() const;
  /// Copies nothing if the store is in that kind of memory.
  BvhView view(Memory& memory) const;
};

/// `earlier` is the hierarchy of the frame before, whose trees are refitted where that saves time.
Bvh build_bvh(BvhInput input, const BuildGoal& goal = {}, const Bvh* earlier = nullptr);

/// `prototypes` are in the store of `still`. The cost follows the number of placements alone.
Bvh add_moving_instances(std::shared_ptr<const Bvh> still, const std::vector<StoredTree>& prototypes,
                         std::span<const BvhInput::Placement> placements, const Bvh* earlier);

}  // namespace sundog
