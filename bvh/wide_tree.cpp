#include "bvh/wide_tree.h"

#include "bvh/collapse.h"
#include "bvh/host_processor.h"

namespace sundog {
namespace {

/// Spatial splits may add so many references for each primitive, which keeps a tree under 70 bytes for each.
constexpr double split_allowance = 0.18;

std::optional<WideTree> collapse_on_host(LinkedTree linked, int max_depth) {
  HostProcessor processor;
  const std::optional<WideView> wide = collapse_tree(processor, linked.view(), linked.root, max_depth);
  if (!wide) return {};
  return WideTree{{wide->nodes.data, wide->nodes.data + wide->nodes.size},
                  {wide->order.data, wide->order.data + wide->order.size},
                  wide->bounds};
}

Tree with_leaves(WideTree wide, std::span<const Leaf> leaves) {
  Tree tree{std::move(wide)};
  tree.leaves.resize(tree.order.size());
  parallel_for(tree.order.size(), [&](size_t i) { tree.leaves[i] = leaves[tree.order[i]]; }, 16384);
  return tree;
}

}  // namespace

WideTree build_wide_tree(std::span<const Box> boxes, int max_depth) {
  if (boxes.empty()) return {.nodes = {WideNode{}}};
  const auto build = [boxes](SplitRule rule, int depth) {
    LinkedTree linked = link_tree(build_binary_tree(boxes, rule));
    return collapse_on_host(std::move(linked), depth);
  };
  std::optional<WideTree> tree = build(SplitRule::SurfaceArea, max_depth);
  if (!tree) tree = build(SplitRule::Median, max_tree_depth);
  return std::move(tree).value();  // NOLINT(bugprone-unchecked-optional-access): median splits are shallow enough
}

Tree build_binned_tree(std::span<const Leaf> leaves) {
  std::vector<Box> boxes(leaves.size());
  parallel_for(leaves.size(), [&](size_t i) { boxes[i] = leaf_box(leaves[i]); }, 16384);
  return with_leaves(build_wide_tree(boxes), leaves);
}

Tree build_best_tree(std::span<const Leaf> leaves) {
  if (leaves.empty()) return build_binned_tree(leaves);
  const auto spare = static_cast<size_t>(static_cast<double>(leaves.size()) * split_allowance);
  LinkedTree linked = link_tree(build_split_tree(leaves, spare));
  reinsert_subtrees(linked);
  std::optional<WideTree> tree = collapse_on_host(std::move(linked), max_tree_depth);
  return tree ? with_leaves(std::move(*tree), leaves) : build_binned_tree(leaves);
}

}  // namespace sundog
