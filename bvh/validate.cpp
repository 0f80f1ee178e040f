#include "bvh/validate.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "bvh/leaf_box.h"
#include "bvh/node_boxes.h"
#include "core/prefix_sum.h"

namespace sundog {
namespace {

using Flaw = std::optional<std::string>;

bool holds(const Boxd& box, Vec3d point) { return min(point, box.low) == box.low && max(point, box.high) == box.high; }
bool holds(const Boxd& box, const Box& inner) {
  return holds(box, inner.low.as<double>()) && holds(box, inner.high.as<double>());
}

/// Nodes lie level by level, so one pass in order meets each parent before its children. `reaches` gets, for each leaf,
/// what all the boxes above it have in common.
Flaw walk_nodes(const Tree& tree, std::vector<Boxd>& reaches) {
  struct Visit {
    Boxd reach;
    int depth;
  };
  std::vector<Visit> visits{{{splat(-double{infinity}), splat(double{infinity})}, 1}};
  for (size_t index = 0; index < visits.size(); ++index) {
    if (index >= tree.nodes.size())
      return fmt::format("node {} is beyond the {} that there are", index, tree.nodes.size());
    const WideNode& node = tree.nodes[index];
    const Visit visit = visits[index];
    if (visit.depth > max_tree_depth) return fmt::format("node {} is deeper than the stack allows", index);
    if (node.node_mask > 0xff || (node.node_mask & node.leaf_mask) != 0 || (node.leaf_mask >> 8 & ~node.leaf_mask) != 0)
      return fmt::format("the masks of node {} contradict one another", index);
    if ((node.node_mask != 0 && node.first_child != visits.size()) || node.first_leaf != reaches.size())
      return fmt::format("the children of node {} do not follow those of the node before", index);
    const auto reach_of = [&](int slot) {
      const Boxd box = slot_box(node, slot);
      return Boxd{max(box.low, visit.reach.low), min(box.high, visit.reach.high)};
    };
    for (int bit = 0; bit < 2 * node_width; ++bit) {
      if (node.node_mask >> bit & 1) visits.push_back({reach_of(bit), visit.depth + 1});
      if (node.leaf_mask >> bit & 1) reaches.push_back(reach_of(bit % node_width));
    }
  }
  if (visits.size() != tree.nodes.size()) return fmt::format("node {} has no parent", visits.size());
  if (reaches.size() != tree.leaves.size() || tree.order.size() != tree.leaves.size())
    return fmt::format("the nodes have {} leaves, and there are {}", reaches.size(), tree.leaves.size());
  return {};
}

bool is_covered(const Leaf& leaf, std::span<const Boxd> parts) {
  if (std::ranges::any_of(parts, [box = leaf_box(leaf)](const Boxd& part) { return holds(part, box); })) return true;
  if (parts.size() < 2 || !is_triangle(leaf)) return false;
  constexpr int steps = 16;
  const Vec3d a = leaf.corner(0).as<double>(), b = leaf.corner(1).as<double>(), c = leaf.corner(2).as<double>();
  for (int i = 0; i <= steps; ++i) {
    for (int j = 0; i + j <= steps; ++j) {
      const Vec3d point = (a * double(i) + b * double(j) + c * double(steps - i - j)) / double{steps};
      if (std::ranges::none_of(parts, [point](const Boxd& part) { return holds(part, point); })) return false;
    }
  }
  return true;
}

}  // namespace

Flaw find_flaw(const Tree& tree, size_t primitives) {
  std::vector<Boxd> reaches;
  if (Flaw flaw = walk_nodes(tree, reaches)) return flaw;

  std::vector<uint32_t> counts(primitives), leaf_of(primitives);
  for (uint32_t leaf = 0; leaf < tree.order.size(); ++leaf) {
    if (tree.order[leaf] >= primitives) return fmt::format("leaf {} stands for no primitive", leaf);
    ++counts[tree.order[leaf]];
    leaf_of[tree.order[leaf]] = leaf;
  }
  std::vector<uint64_t> ends = prefix_sums(counts);
  std::vector<Boxd> parts(reaches.size());
  for (size_t leaf = 0; leaf < reaches.size(); ++leaf) {
    if (bytes_of_leaf(tree.leaves[leaf]) != bytes_of_leaf(tree.leaves[leaf_of[tree.order[leaf]]]))
      return fmt::format("the copies of primitive {} differ", tree.order[leaf]);
    parts[ends[tree.order[leaf]]++] = reaches[leaf];
  }
  for (size_t i = 0; i < primitives; ++i) {
    if (counts[i] == 0) return fmt::format("primitive {} is in no leaf", i);
    if (!is_covered(tree.leaves[leaf_of[i]], std::span(parts).subspan(ends[i] - counts[i], counts[i])))
      return fmt::format("primitive {} is not within the boxes above it", i);
  }
  return {};
}

Flaw find_flaw(const Bvh& bvh) {
  if (const Flaw flaw = bvh.still ? find_flaw(*bvh.still) : Flaw()) return flaw;
  std::map<uint32_t, Box> prototype_bounds;
  for (size_t i = 0; i < bvh.trees.size(); ++i) {
    const StoredTree& tree = bvh.trees[i];
    if (const Flaw flaw = find_flaw(tree.download(), tree.primitives)) return fmt::format("tree {}: {}", i, *flaw);
    if (i > 0) prototype_bounds[tree.nodes.first] = tree.bounds;
  }
  const std::vector<TreeInstance> instances = bvh.store->instances.read(bvh.instances);
  for (const Leaf& leaf : bvh.store->leaves.read(bvh.trees.front().leaves)) {
    if ((leaf.flags() & LeafFlag::instance) == 0) continue;
    const uint32_t index = leaf.owner() - bvh.instances.first;
    if (index >= instances.size()) return fmt::format("there is no instance {}", leaf.owner());
    const TreeInstance& instance = instances[index];
    const auto bounds = prototype_bounds.find(instance.root);
    if (bounds == prototype_bounds.end()) return fmt::format("instance {} names no tree", leaf.owner());
    const Box box = leaf_box(leaf);
    const Transform to_world = instance.to_world.as<double>();
    for (int corner = 0; corner < 8; ++corner) {
      // The transform was rounded to floats after the box was made, and the two can cancel to far less than either.
      const Vec3d point = bounds->second.corner(corner).as<double>();
      const Vec3d slack =
          (abs(to_world.x * point.x) + abs(to_world.y * point.y) + abs(to_world.z * point.z) + abs(to_world.origin)) *
          double{rounding_error};
      if (!holds({box.low.as<double>() - slack, box.high.as<double>() + slack}, to_world.point(point)))
        return fmt::format("instance {} is not within its box", leaf.owner());
    }
  }
  return {};
}

}  // namespace sundog
