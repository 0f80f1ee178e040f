#include "bvh/bvh.h"

#include <algorithm>
#include <atomic>

#include "bvh/leaf_box.h"
#include "core/parallel.h"
#include "core/stopwatch.h"

namespace sundog {
namespace {

bool is_in_range(const Box& box) { return max_component(max(abs(box.low), abs(box.high))) <= max_coordinate; }

size_t drop_unusable(std::vector<Leaf>& leaves) {
  std::atomic<bool> has_any = false;
  parallel_for(
      leaves.size(),
      [&](size_t i) {
        if (!is_usable(leaves[i])) has_any = true;
      },
      16384);
  return has_any ? std::erase_if(leaves, [](const Leaf& leaf) { return !is_usable(leaf); }) : 0;
}

/// Padded for the rounding of a ray on its way into the instance.
Box instance_box(const Box& prototype, const Transform& to_world) {
  const Boxd box = transformed({prototype.low.as<double>(), prototype.high.as<double>()}, to_world);
  const Box rounded{box.low.as<float>(), box.high.as<float>()};
  return widened(rounded, rounding_margin(rounded, 16));
}

/// Modulo 2^32.
void shift_links(std::span<WideNode> nodes, uint32_t by_nodes, uint32_t by_leaves) {
  for (WideNode& node : nodes) {
    node.first_child += by_nodes;
    node.first_leaf += by_leaves;
  }
}

template <class T>
void append_all(std::vector<T>& all, std::vector<T>&& more) {
  if (all.empty()) {
    all = std::move(more);
  } else {
    all.insert(all.end(), more.begin(), more.end());
  }
}

void append(Bvh& bvh, ChosenTree tree) {
  const auto root = static_cast<uint32_t>(bvh.nodes.size()), first_leaf = static_cast<uint32_t>(bvh.leaves.size());
  if (root > 0) shift_links(tree.nodes, root, first_leaf);
  append_all(bvh.nodes, std::move(tree.nodes));
  append_all(bvh.leaves, std::move(tree.leaves));
  bvh.tree_starts.push_back(first_leaf);
  bvh.records.push_back({root, std::move(tree.order), tree.bounds, tree.depth, tree.origin});
  bvh.device_seconds += tree.device_seconds;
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

ChosenTree Bvh::copy_tree(size_t index) const {
  const TreeRecord& record = records.at(index);
  const bool is_last = index + 1 == records.size();
  ChosenTree tree{
      {{{nodes.begin() + record.root, is_last ? nodes.end() : nodes.begin() + records[index + 1].root},
        record.order,
        record.bounds,
        record.depth},
       {leaves.begin() + tree_starts[index], is_last ? leaves.end() : leaves.begin() + tree_starts[index + 1]}},
      record.origin};
  shift_links(tree.nodes, 0 - record.root, 0 - tree_starts[index]);
  return tree;
}

Bvh build_bvh(BvhInput input) { return build_bvh(std::move(input), BuildGoal{}); }

Bvh build_bvh(BvhInput input, const BuildGoal& goal, const Bvh* earlier) {
  const Stopwatch stopwatch;
  Bvh bvh;
  bvh.dropped = drop_unusable(input.world);
  size_t primitives = input.world.size() + input.placements.size();
  for (std::vector<Leaf>& prototype : input.prototypes) {
    bvh.dropped += drop_unusable(prototype);
    primitives += prototype.size();
  }
  const TreeChooser chooser(goal, primitives);
  const auto make_tree = [&](size_t index, std::vector<Leaf>& leaves) {
    if (earlier == nullptr || index >= earlier->records.size()) return chooser.make(std::move(leaves), nullptr);
    const ChosenTree last = earlier->copy_tree(index);
    return chooser.make(std::move(leaves), &last);
  };
  std::vector<ChosenTree> trees(input.prototypes.size());
  parallel_for(trees.size(), [&](size_t i) { trees[i] = make_tree(i + 1, input.prototypes[i]); });

  for (const auto& [prototype, to_world, number_offset, label] : input.placements) {
    if (trees[prototype].leaves.empty()) continue;
    const Box box = instance_box(trees[prototype].bounds, to_world);
    if (!is_in_range(box)) {
      ++bvh.dropped;
      continue;
    }

    input.world.push_back(
        triangle_leaf(box.low, box.high, box.low, 0, static_cast<uint32_t>(bvh.instances.size()), LeafFlag::instance));
    // `root` names the prototype until the trees have their places.
    bvh.instances.push_back({inverse(to_world).as<float>(), prototype, number_offset, to_world.as<float>()});
    bvh.instance_labels.push_back(label);
  }

  bvh.is_plain = std::ranges::all_of(
      input.world, [](const Leaf& leaf) { return !(leaf.flags() & ~(LeafFlag::flipped | LeafFlag::one_sided)); });
  append(bvh, make_tree(0, input.world));
  bvh.bounds = bvh.records[0].bounds;
  for (ChosenTree& tree : trees) append(bvh, std::move(tree));
  for (TreeInstance& instance : bvh.instances) instance.root = bvh.records[instance.root + 1].root;
  bvh.build_seconds = stopwatch.seconds();
  return bvh;
}

}  // namespace sundog
