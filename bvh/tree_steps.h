// A fast build and a refit from start to end, on either processor: see host_processor.h.
#pragma once

#include "bvh/clustering.h"
#include "bvh/collapse.h"
#include "bvh/refit.h"
#include "bvh/wide_tree.h"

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

template <class Processor>
Span<Leaf> gather_leaves(Processor& processor, Span<const Leaf> given, Span<const uint32_t> order) {
  const Span<Leaf> sorted = processor.template scratch<Leaf>(order.size);
  processor.run(3 * order.size, GatherLeavesStep{given, order, sorted});
  return sorted;
}

template <class Processor>
WideTree fetch_tree(Processor& processor, const WideView& wide) {
  WideTree tree{.bounds = wide.bounds, .depth = wide.depth};
  processor.fetch(wide.nodes, tree.nodes);
  processor.fetch(wide.order, tree.order);
  return tree;
}

/// See TreeBuilder::build().
template <class Processor>
std::optional<Tree> build_clustered_tree(Processor& processor, std::vector<Leaf>& leaves) {
  const Span<const Leaf> given = processor.place(std::span<const Leaf>(leaves));
  processor.start_clock();
  const std::optional<ClusteredTree> binary = cluster_leaves(processor, given);
  if (!binary) return {};
  const std::optional<WideView> wide = collapse_tree(processor, binary->tree, binary->root, max_tree_depth);
  if (!wide) return {};
  const Span<Leaf> sorted = gather_leaves(processor, given, wide->order);
  const double seconds = processor.stop_clock();
  Tree tree{fetch_tree(processor, *wide), std::move(leaves), seconds};
  processor.fetch(sorted, tree.leaves);
  return tree;
}

/// See TreeBuilder::refit().
template <class Processor>
Tree build_refitted_tree(Processor& processor, WideTree earlier, const std::vector<Leaf>& leaves) {
  const Span<const Leaf> given = processor.place(std::span<const Leaf>(leaves));
  const Span<const uint32_t> order = processor.place(std::span<const uint32_t>(earlier.order));
  const Span<WideNode> nodes = processor.place(std::span<const WideNode>(earlier.nodes));
  processor.start_clock();
  const Span<Leaf> sorted = gather_leaves(processor, given, order);
  earlier.bounds = refit_nodes(processor, earlier.nodes, nodes, sorted);
  Tree tree{std::move(earlier), {}, processor.stop_clock()};
  processor.fetch(nodes, tree.nodes);
  processor.fetch(sorted, tree.leaves);
  return tree;
}

}  // namespace sundog
