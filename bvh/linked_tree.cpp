#include "bvh/linked_tree.h"

#include "core/parallel.h"

namespace sundog {
namespace {

/// Leaves are numbered from the left, and an inner node by the gap between its two halves. Returns the node's number.
uint32_t link_subtree(std::span<const BinaryNode> nodes, uint32_t index, uint32_t first_leaf, const LinkedView& tree) {
  const BinaryNode& node = nodes[index];
  if (node.count == 1) {
    tree.nodes[first_leaf] = {node.box, node.link, no_index};
    return first_leaf;
  }
  const uint32_t middle = first_leaf + nodes[index + 1].count, own = tree.leaves() + middle - 1;
  uint32_t left = 0, right = 0;
  run_both(
      node.count > 8192, [&] { left = link_subtree(nodes, index + 1, first_leaf, tree); },
      [&] { right = link_subtree(nodes, node.link, middle, tree); });
  tree.link(own, node.box, left, right);
  return own;
}

}  // namespace

LinkedTree link_tree(std::span<const BinaryNode> nodes) {
  const size_t size = 2 * size_t{nodes[0].count} - 1;
  LinkedTree tree{std::vector<LinkedNode>(size), std::vector(size, no_index)};
  tree.root = link_subtree(nodes, 0, 0, tree.view());
  return tree;
}

}  // namespace sundog
