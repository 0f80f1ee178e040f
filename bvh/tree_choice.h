// Which builder a tree gets, and whether an earlier tree will do.
#pragma once

#include <variant>

#include "bvh/build_goal.h"
#include "bvh/tree_store.h"

namespace sundog {

/// Whether the best trees over so many primitives save more time than they take, in a job that traces so long.
bool repays_best_trees(BvhChoice choice, size_t primitives, double tracing_seconds);

struct TreeJob {
  Leaves leaves;                        ///< All usable.
  const StoredTree* earlier = nullptr;  ///< The last tree in this place, which may be refitted.
  Block<Leaf> in_store;                 ///< Instead of `leaves`, from TreeStore::write_leaves().

  std::span<const Leaf> primitives() const {
    return in_store.memory ? std::span<const Leaf>(in_store.values.data, in_store.values.size) : std::span(leaves);
  }
};

/// Makes several trees in one store.
class TreeMaker {
 public:
  /// The trees will have so many primitives in all. Without a store, the goal makes one when it is first needed.
  TreeMaker(const BuildGoal& goal, size_t primitives, std::shared_ptr<TreeStore> store = nullptr);

  void add(std::vector<TreeJob> jobs);
  /// Of the trees so far, in their order.
  const Box& bounds(size_t index) const;
  std::vector<StoredTree> finish();
  const std::shared_ptr<TreeStore>& store();

 private:
  bool is_large(const TreeJob& job) const;
  bool may_refit(const TreeJob& job) const;
  std::optional<StoredTree> make_in_store(const TreeJob& job);

  const BuildGoal& goal_;
  size_t primitives_;
  bool wants_best_;
  std::shared_ptr<TreeStore> store_;
  /// The host's trees are stored together, at the end.
  std::vector<std::variant<Tree, StoredTree>> trees_;
  std::vector<size_t> primitive_counts_;
};

}  // namespace sundog
