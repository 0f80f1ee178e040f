#include "bvh/full_depth_tree.h"

namespace sundog {
namespace {

Leaf numbered_triangle(uint32_t n) {
  const auto x = static_cast<float>(n);
  return triangle_leaf({x - 0.4f, -1, 2}, {x + 0.4f, -1, 2}, {x, 1, 2}, n, 0, 0);
}

/// Each slot spans -8 to 247 along each axis.
WideNode open_node(size_t first_child, uint16_t node_mask, size_t first_leaf, uint16_t leaf_mask) {
  constexpr uint16_t one = 0x3f80;
  constexpr WideNode::Planes all{{0, 0}, {~0U, ~0U}};
  return {splat(-8.0f),
          static_cast<uint32_t>(first_child),
          static_cast<uint32_t>(first_leaf),
          leaf_mask,
          node_mask,
          {one, one, one, 0},
          {all, all, all}};
}

struct HandmadeBvh {
  std::vector<WideNode> nodes;
  Leaves leaves;
  std::vector<TreeInstance> instances;
};

/// Each level has a node that leads on, which is visited first, and one with a triangle.
void add_chain(HandmadeBvh& bvh, int depth, bool ends_in_instance) {
  const auto add_triangle = [&bvh] {
    bvh.leaves.push_back(numbered_triangle(static_cast<uint32_t>(bvh.leaves.size() - bvh.instances.size())));
  };
  bvh.nodes.push_back(open_node(bvh.nodes.size() + 1, 3, 0, 0));
  for (int level = 2; level <= depth; ++level) {
    if (level < depth) {
      bvh.nodes.push_back(open_node(bvh.nodes.size() + 2, 3, 0, 0));
    } else {
      bvh.nodes.push_back(open_node(0, 0, bvh.leaves.size(), ends_in_instance ? 0x0101 : 1));
      add_triangle();
      if (ends_in_instance) {
        bvh.leaves.push_back(triangle_leaf({}, {}, {}, 0, 0, LeafFlag::instance));
        bvh.instances.push_back({.root = static_cast<uint32_t>(bvh.nodes.size() + 1)});
      }
    }
    bvh.nodes.push_back(open_node(0, 0, bvh.leaves.size(), 1));
    add_triangle();
  }
}

}  // namespace

Bvh one_leaf_tree() { return build_bvh({.world = {numbered_triangle(0)}}); }

Bvh full_depth_tree(bool is_instanced) {
  HandmadeBvh made;
  add_chain(made, max_tree_depth + 1, is_instanced);  // as deep as under the joint of still and moving trees
  if (is_instanced) add_chain(made, max_tree_depth, false);
  Bvh bvh{.store = std::make_shared<TreeStore>(), .trees = {{}}, .is_plain = !is_instanced};
  bvh.trees[0].nodes = bvh.store->nodes.add(made.nodes);
  bvh.trees[0].leaves = bvh.store->leaves.add(made.leaves);
  bvh.instances = bvh.store->instances.add(made.instances);
  return bvh;
}

}  // namespace sundog
