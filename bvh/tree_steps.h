// A fast build and a refit from start to end, on either processor: see host_processor.h.
#pragma once

#include "bvh/clustering.h"
#include "bvh/collapse.h"
#include "bvh/refit.h"
#include "bvh/tree_store.h"

namespace sundog {

struct GatherLeavesStep {
  Span<const Leaf> given;
  Span<const uint32_t> order;
  Span<Leaf> sorted;

  /// A row at a time, so that a warp writes whole lines.
  SUNDOG_HD void operator()(uint32_t row) const {
    sorted[row / 3].rows[row % 3] = load_constant(given[order[row / 3]].rows[row % 3]);
  }
};

/// Copies nodes, for a tree that starts so much later in the arrays, modulo 2^32.
struct ShiftLinksStep {
  Span<const WideNode> from;
  Span<WideNode> to;
  uint32_t by_nodes, by_leaves;

  SUNDOG_HD void operator()(uint32_t i) const {
    WideNode node = from[i];
    node.first_child += by_nodes;
    node.first_leaf += by_leaves;
    to[i] = node;
  }
};

/// Sums in fixed point, so that the order does not matter.
struct CostStep {
  static constexpr double scale = 0x1p28;

  Span<const WideNode> nodes;
  Span<int64_t> sums;  ///< Of TreeCost's two members.

  SUNDOG_HD static double grid_area(const WideNode& node) {
    return Boxd{{}, Vec3{node.step(0), node.step(1), node.step(2)}.as<double>() * 255.0}.half_area();
  }

  SUNDOG_HD void operator()(uint32_t i) const {
    const WideNode node = nodes[i];
    double area = 0;
    SUNDOG_UNROLL
    for (int slot = 0; slot < node_width; ++slot)
      area += is_slot_used(node, slot) ? slot_box(node, slot).half_area() : 0;
    if (area == 0) return;
    atomic_add(sums[0], static_cast<int64_t>(area / grid_area(nodes[0]) * scale));
    atomic_add(sums[1], static_cast<int64_t>(area / grid_area(node) * scale));
  }
};

template <class Processor>
TreeCost measure_cost(Processor& processor, Span<const WideNode> nodes) {
  const Span<int64_t> sums = processor.template zeros<int64_t>(2);
  processor.run(nodes.size, CostStep{nodes, sums});
  return {static_cast<double>(processor.read(sums.data)) / CostStep::scale,
          static_cast<double>(processor.read(sums.data + 1)) / CostStep::scale / static_cast<double>(nodes.size)};
}

/// See TreeStore::cluster().
template <class Processor>
std::optional<StoredTree> build_clustered_tree(Processor& processor, TreeStore& store, std::span<const Leaf> leaves) {
  StoredTree tree{.store = store.shared_from_this(),
                  .leaves = store.leaves.take(leaves.size()),
                  .order = {store.make_memory(), {}},
                  .primitives = leaves.size(),
                  .method = TreeMethod::Clustered};
  const Span<const Leaf> given = processor.place(leaves);
  processor.start_clock();
  const std::optional<ClusteredTree> binary = cluster_leaves(processor, given);
  if (!binary) return {};
  const std::optional<WideView> wide = collapse_tree(processor, binary->tree, binary->root, max_tree_depth);
  if (!wide) return {};
  processor.run(3 * leaves.size(), GatherLeavesStep{given, wide->order, store.leaves.at(tree.leaves)});
  tree.device_seconds = processor.stop_clock();

  tree.nodes = store.nodes.take(wide->nodes.size);
  const Span<WideNode> nodes = store.nodes.at(tree.nodes);
  processor.run(nodes.size, ShiftLinksStep{wide->nodes, nodes, tree.nodes.first, tree.leaves.first});
  tree.order.values = tree.order.memory->template allocate<uint32_t>(leaves.size());
  tree.order.memory->upload(tree.order.values.data, wide->order.data, leaves.size() * sizeof(uint32_t));
  tree.root = processor.read(nodes.data);
  tree.bounds = wide->bounds;
  return tree;
}

/// See TreeStore::refit().
template <class Processor>
StoredTree build_refitted_tree(Processor& processor, TreeStore& store, const StoredTree& earlier,
                               std::span<const Leaf> leaves) {
  StoredTree tree{.store = store.shared_from_this(),
                  .nodes = store.nodes.take(earlier.nodes.count),
                  .leaves = store.leaves.take(earlier.leaves.count),
                  .order = earlier.order,
                  .primitives = leaves.size(),
                  .method = TreeMethod::Refitted};
  const Span<const WideNode> old_nodes = earlier.store->nodes.at(earlier.nodes);
  const Span<WideNode> nodes = store.nodes.at(tree.nodes);
  const Span<const Leaf> given = processor.place(leaves);
  const Span<const uint32_t> order =
      processor.place(std::span<const uint32_t>(tree.order.values.data, tree.order.values.size));
  processor.start_clock();
  processor.run(nodes.size, ShiftLinksStep{old_nodes, nodes, tree.nodes.first - earlier.nodes.first,
                                           tree.leaves.first - earlier.leaves.first});
  processor.run(3 * order.size, GatherLeavesStep{given, order, store.leaves.at(tree.leaves)});
  tree.bounds = refit_nodes(processor, nodes, tree.nodes.first, store.leaves.block().values);
  tree.device_seconds = processor.stop_clock();

  const TreeCost now = measure_cost(processor, nodes),
                 then = earlier.cost_when_built ? *earlier.cost_when_built : measure_cost(processor, old_nodes);
  tree.cost_when_built = then;
  tree.growth = max(now.visits / then.visits, now.overlap / then.overlap);
  tree.root = processor.read(nodes.data);
  return tree;
}

}  // namespace sundog
