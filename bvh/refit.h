// New boxes for a wide tree whose leaves have moved. It runs on either processor: see host_processor.h.
#pragma once

#include <vector>

#include "bvh/leaf_box.h"
#include "bvh/node_boxes.h"

namespace sundog {

struct RefitStep {
  Span<WideNode> nodes;       ///< The tree's own.
  Span<const Leaf> leaves;    ///< All that the store has.
  Span<Box> boxes;            ///< Of the nodes, before quantising.
  uint32_t root, first_node;  ///< The tree's place in the store, and the level's in the tree.

  SUNDOG_HD void operator()(uint32_t i) const {
    WideNode node = nodes[first_node + i];
    Box children[node_width], own;
    SUNDOG_UNROLL
    for (int slot = 0; slot < node_width; ++slot) {
      if (node.node_mask >> slot & 1)
        children[slot] = boxes[child_index(node.first_child - root, node.node_mask, slot)];
      for (int bit = slot; bit < 2 * node_width; bit += node_width) {
        if (node.leaf_mask >> bit & 1)
          children[slot].grow(leaf_box(load_constant(leaves[child_index(node.first_leaf, node.leaf_mask, bit)])));
      }
      own.grow(children[slot]);
    }
    const Quantizer quantizer(node, own);
    SUNDOG_UNROLL
    for (int slot = 0; slot < node_width; ++slot) {
      if (is_slot_used(node, slot)) quantizer.add(slot, children[slot]);
    }
    nodes[first_node + i] = node;
    boxes[first_node + i] = own;
  }
};

/// `nodes` are those of the tree that starts at `root`. Returns the bounds.
template <class Processor>
Box refit_nodes(Processor& processor, Span<WideNode> nodes, uint32_t root, Span<const Leaf> leaves) {
  std::vector<uint32_t> level_starts{0};
  while (level_starts.back() < nodes.size)
    level_starts.push_back(processor.read(&nodes.data[level_starts.back()].first_child) - root);
  const Span<Box> boxes = processor.template scratch<Box>(nodes.size);
  for (size_t level = level_starts.size() - 1; level-- > 0;)
    processor.run(level_starts[level + 1] - level_starts[level],
                  RefitStep{nodes, leaves, boxes, root, level_starts[level]});
  return processor.read(boxes.data);
}

}  // namespace sundog
