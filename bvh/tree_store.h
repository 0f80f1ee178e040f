// Where trees are kept: in the memory of the processor that will trace them, which also builds and refits them there.
#pragma once

#include "bvh/mesh_leaves.h"
#include "bvh/wide_tree.h"
#include "core/arena.h"
#include "core/names.h"

namespace sundog {

enum class TreeMethod : uint8_t { Binned, Clustered, Best, Refitted };
constexpr Named<TreeMethod> tree_methods[] = {{"binned", TreeMethod::Binned},
                                              {"clustered", TreeMethod::Clustered},
                                              {"best", TreeMethod::Best},
                                              {"refitted", TreeMethod::Refitted}};

/// Two estimates of what tracing a tree costs. The first misses disorder among parts that are small beside the whole.
struct TreeCost {
  double visits = 0;   ///< The children that a ray through the root is expected to meet.
  double overlap = 0;  ///< The same for a ray through one node, on average.
};

class TreeStore;

/// A tree that never changes. Its links count from the start of the store's arrays.
struct StoredTree {
  std::shared_ptr<const TreeStore> store;
  ArenaRange nodes, leaves;
  Block<uint32_t> order;  ///< For each leaf, the primitive that it stands for.
  size_t primitives = 0;
  WideNode root{};
  Box bounds;
  TreeMethod method = TreeMethod::Binned;
  std::optional<TreeCost> cost_when_built;  ///< Once it has been refitted.
  double growth = 1;                        ///< Of its cost since then.
  double device_seconds = 0;  ///< On a GPU, the time from primitives in its memory to a tree that can be traced.

  /// With links that count from its own root.
  Tree download() const;
};

/// The base class is the CPU's. It gets the same bytes as a GPU does. One thread at a time may add to a store.
class TreeStore : public std::enable_shared_from_this<TreeStore> {
 public:
  TreeStore() : TreeStore([] { return std::make_unique<HostMemory>(); }) {}
  explicit TreeStore(const MemoryMaker& maker) : make_memory(maker), nodes(maker), leaves(maker), instances(maker) {}
  TreeStore(const TreeStore&) = delete;
  TreeStore& operator=(const TreeStore&) = delete;
  virtual ~TreeStore() = default;

  /// Whether cluster() is the quickest way to a large tree here.
  virtual bool prefers_clustering() const { return false; }
  /// Runs the steps here, to spare the host that work and the copy. Their meshes are the host's, and their `corners`
  /// this processor's. Gives nothing if the host would be as quick, a leaf is unusable, or there is no room to work.
  virtual std::optional<Block<Leaf>> write_leaves(std::span<const MeshLeavesStep> /*meshes*/) { return {}; }

  // The primitives of these two are in the host's memory, or in this processor's.
  /// There is at least one primitive. Gives nothing if the tree would be poor or too deep, or there is no room to work.
  virtual std::optional<StoredTree> cluster(std::span<const Leaf> primitives);
  /// Keeps the shape of a tree over as many primitives, in any store of this processor. It is right however far they
  /// have moved. Gives nothing if there is no room to work.
  virtual std::optional<StoredTree> refit(const StoredTree& earlier, std::span<const Leaf> primitives);
  /// Trees that the host has built, in one copy.
  std::vector<StoredTree> add(std::vector<Tree> trees);

  const MemoryMaker make_memory;
  Arena<WideNode> nodes;
  Arena<Leaf> leaves;
  Arena<TreeInstance> instances;
};

TreeCost tree_cost(const Tree& tree);

}  // namespace sundog
