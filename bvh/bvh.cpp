#include "bvh/bvh.h"

#include <algorithm>

#include "bvh/wide_tree.h"
#include "core/parallel.h"
#include "core/stopwatch.h"

namespace sundog {
namespace {

constexpr size_t grain = 16384;

Box padded(const Box& box, float roundings) {
  const Vec3 padding = splat(max_component(max(abs(box.low), abs(box.high))) * roundings * rounding_error);
  return {box.low - padding, box.high + padding};
}

Box leaf_box(const Leaf& leaf) {
  if (leaf.flags() & LeafFlag::sphere) {
    return padded({leaf.center() - splat(leaf.radius()), leaf.center() + splat(leaf.radius())}, 4);
  }
  Box box;
  for (int corner = 0; corner < 3; ++corner) box.grow(leaf.corner(corner));
  return box;
}

std::vector<Box> leaf_boxes(const std::vector<Leaf>& leaves) {
  std::vector<Box> boxes(leaves.size());
  parallel_for(leaves.size(), [&](size_t i) { boxes[i] = leaf_box(leaves[i]); }, grain);
  return boxes;
}

bool is_in_range(const Box& box) { return max_component(max(abs(box.low), abs(box.high))) <= max_coordinate; }

size_t drop_unusable(std::vector<Leaf>& leaves) {
  return std::erase_if(leaves, [](const Leaf& leaf) { return !is_usable(leaf); });
}

/// Padded for the rounding of a ray on its way into the instance.
Box instance_box(const Box& prototype, const Transform& to_world) {
  const Boxd box = transformed({prototype.low.as<double>(), prototype.high.as<double>()}, to_world);
  return padded({box.low.as<float>(), box.high.as<float>()}, 16);
}

void append(Bvh& bvh, const WideTree& tree, const std::vector<Leaf>& leaves) {
  const auto first_node = static_cast<uint32_t>(bvh.nodes.size()),
             first_leaf = static_cast<uint32_t>(bvh.leaves.size());
  bvh.tree_starts.push_back(first_leaf);
  for (WideNode node : tree.nodes) {
    node.first_child += first_node;
    node.first_leaf += first_leaf;
    bvh.nodes.push_back(node);
  }
  bvh.leaves.resize(first_leaf + tree.order.size());
  parallel_for(tree.order.size(), [&](size_t i) { bvh.leaves[first_leaf + i] = leaves[tree.order[i]]; }, grain);
}

}  // namespace

bool is_usable(const Leaf& leaf) {
  const Vec3 a = leaf.corner(0), b = leaf.corner(1), c = leaf.corner(2);
  if (!is_finite(a) || !is_finite(b) || !is_finite(c) || !is_in_range(leaf_box(leaf))) return false;
  if (leaf.flags() & LeafFlag::sphere) return leaf.radius() > 0;
  return !(cross(b.as<double>() - a.as<double>(), c.as<double>() - a.as<double>()) == Vec3d{});
}

LeafRange Bvh::tree_leaves(uint32_t root) const {
  const uint32_t first = nodes[root].first_leaf;
  const auto next = std::ranges::upper_bound(tree_starts, first);
  return {first, (next == tree_starts.end() ? static_cast<uint32_t>(leaves.size()) : *next) - first};
}

Bvh build_bvh(BvhInput input) {
  const Stopwatch stopwatch;
  Bvh bvh;
  bvh.dropped = drop_unusable(input.world);
  for (std::vector<Leaf>& prototype : input.prototypes) bvh.dropped += drop_unusable(prototype);
  std::vector<WideTree> trees(input.prototypes.size());
  parallel_for(trees.size(), [&](size_t i) { trees[i] = build_wide_tree(leaf_boxes(input.prototypes[i])); });

  std::vector<Box> boxes = leaf_boxes(input.world);
  for (const auto& [prototype, to_world, number_offset, label] : input.placements) {
    if (input.prototypes[prototype].empty()) continue;
    const Box box = instance_box(trees[prototype].bounds, to_world);
    if (!is_in_range(box)) {
      ++bvh.dropped;
      continue;
    }
    boxes.push_back(box);
    input.world.push_back(
        triangle_leaf({}, {}, {}, 0, static_cast<uint32_t>(bvh.instances.size()), LeafFlag::instance));
    // `root` names the prototype until the trees have their places.
    bvh.instances.push_back({inverse(to_world).as<float>(), prototype, number_offset, to_world.as<float>()});
    bvh.instance_labels.push_back(label);
  }

  const WideTree top = build_wide_tree(boxes);
  bvh.bounds = top.bounds;
  bvh.is_plain = std::ranges::all_of(
      input.world, [](const Leaf& leaf) { return !(leaf.flags() & ~(LeafFlag::flipped | LeafFlag::one_sided)); });
  append(bvh, top, input.world);
  std::vector<uint32_t> roots;
  for (size_t i = 0; i < trees.size(); ++i) {
    roots.push_back(static_cast<uint32_t>(bvh.nodes.size()));
    append(bvh, trees[i], input.prototypes[i]);
  }
  for (TreeInstance& instance : bvh.instances) instance.root = roots[instance.root];
  bvh.build_seconds = stopwatch.seconds();
  return bvh;
}

}  // namespace sundog
