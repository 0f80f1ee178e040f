#include "bvh/tree_store.h"

#include "bvh/host_processor.h"
#include "bvh/tree_steps.h"

namespace sundog {
namespace {

void shift_links(std::vector<WideNode>& nodes, uint32_t by_nodes, uint32_t by_leaves) {
  const Span<WideNode> all{nodes.data(), nodes.size()};
  HostProcessor().run(nodes.size(), ShiftLinksStep{all, all, by_nodes, by_leaves});
}

template <class T>
void append_all(std::vector<T>& all, std::vector<T> more) {
  if (all.empty()) {
    all = std::move(more);
  } else {
    all.insert(all.end(), more.begin(), more.end());
  }
}

}  // namespace

Tree StoredTree::download() const {
  Tree tree{{store->nodes.read(nodes), order.read(), bounds}, store->leaves.read(leaves)};
  shift_links(tree.nodes, 0 - nodes.first, 0 - leaves.first);
  return tree;
}

std::optional<StoredTree> TreeStore::cluster(std::span<const Leaf> primitives) {
  HostProcessor processor;
  return build_clustered_tree(processor, *this, primitives);
}

std::optional<StoredTree> TreeStore::refit(const StoredTree& earlier, std::span<const Leaf> primitives) {
  HostProcessor processor;
  return build_refitted_tree(processor, *this, earlier, primitives);
}

std::vector<StoredTree> TreeStore::add(std::vector<Tree> trees) {
  size_t node_count = 0, leaf_count = 0;
  for (const Tree& tree : trees) {
    node_count += tree.nodes.size();
    leaf_count += tree.leaves.size();
  }
  const ArenaRange node_range = nodes.take(node_count), leaf_range = leaves.take(leaf_count);
  std::vector<WideNode> all_nodes;
  std::vector<Leaf> all_leaves;
  const auto orders = std::make_shared<HostMemory>();
  std::vector<StoredTree> stored;
  stored.reserve(trees.size());
  for (Tree& tree : trees) {
    StoredTree& own = stored.emplace_back(StoredTree{.store = shared_from_this(),
                                                     .nodes = node_range.part(all_nodes.size(), tree.nodes.size()),
                                                     .leaves = leaf_range.part(all_leaves.size(), tree.leaves.size()),
                                                     .order = {orders, orders->copy(tree.order)},
                                                     .bounds = tree.bounds});
    shift_links(tree.nodes, own.nodes.first, own.leaves.first);
    own.root = tree.nodes.front();
    append_all(all_nodes, std::move(tree.nodes));
    append_all(all_leaves, std::move(tree.leaves));
  }
  nodes.write(node_range, all_nodes);
  leaves.write(leaf_range, all_leaves);
  return stored;
}

TreeCost tree_cost(const Tree& tree) {
  HostProcessor processor;
  return measure_cost(processor, {tree.nodes.data(), tree.nodes.size()});
}

}  // namespace sundog
