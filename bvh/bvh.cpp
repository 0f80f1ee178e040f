#include "bvh/bvh.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <unordered_map>

#include "bvh/node_boxes.h"
#include "core/parallel.h"
#include "core/stopwatch.h"

namespace sundog {
namespace {

constexpr size_t leaf_grain = 8192;

bool are_plain(std::span<const Leaf> leaves) {
  const auto is_plain = [](const Leaf& leaf) {
    return (leaf.flags() & ~(LeafFlag::flipped | LeafFlag::one_sided)) == 0;
  };
  std::atomic<bool> are_all = true;
  parallel_ranges(leaves.size(), leaf_grain, [&](size_t begin, size_t end) {
    if (!std::ranges::all_of(leaves.subspan(begin, end - begin), is_plain)) are_all = false;
  });
  return are_all;
}

/// Padded for the rounding of a ray on its way into the instance.
Box instance_box(const Box& prototype, const Transform& to_world) {
  const Boxd box = transformed({prototype.low.as<double>(), prototype.high.as<double>()}, to_world);
  const Box rounded{box.low.as<float>(), box.high.as<float>()};
  return widened(rounded, rounding_margin(rounded, 16));
}

/// Adds a leaf for each placement that can be traced. The instances' roots name their prototypes.
std::vector<TreeInstance> make_instances(std::span<const BvhInput::Placement> placements,
                                         const std::function<Box(uint32_t)>& prototype_bounds, Leaves& leaves,
                                         size_t& dropped) {
  std::vector<TreeInstance> instances;
  for (const auto& [prototype, to_world, number_offset, label, owner_offset, end, corners_offset, corners_step] :
       placements) {
    if (prototype_bounds(prototype).empty()) continue;
    Box box = instance_box(prototype_bounds(prototype), to_world);
    if (end) {  // each point moves in a straight line, and the inverse is made in floats
      box.grow(instance_box(prototype_bounds(prototype), *end));
      box = widened(box, rounding_margin(box, 64));
    }
    if (!is_in_range(box)) {
      ++dropped;
      continue;
    }
    leaves.push_back(
        triangle_leaf(box.low, box.high, box.low, 0, static_cast<uint32_t>(instances.size()), LeafFlag::instance));
    instances.push_back({inverse(to_world).as<float>(), prototype, number_offset, owner_offset, label, end ? 1U : 0U,
                         to_world.as<float>()});
    if (end) instances.push_back({{}, prototype, corners_offset, corners_step, label, 0, end->as<float>()});
  }
  return instances;
}

void store_instances(Bvh& bvh, std::vector<TreeInstance> instances) {
  for (TreeInstance& instance : instances) instance.root = bvh.trees[instance.root + 1].nodes.first;
  bvh.store->instances.write(bvh.instances, instances);
}

/// A node whose children are copies of the two roots.
ArenaRange join_trees(TreeStore& store, const StoredTree& a, const StoredTree& b) {
  ArenaRange range = store.nodes.take(3);
  WideNode nodes[3] = {{.first_child = range.first + 1, .node_mask = 3}, a.root, b.root};
  const Quantizer quantizer(nodes[0], joined(a.bounds, b.bounds));
  quantizer.add(0, a.bounds);
  quantizer.add(1, b.bounds);
  store.nodes.write(range, nodes);
  return range;
}

}  // namespace

size_t drop_unusable(Leaves& leaves) {
  std::vector<size_t> unusable;
  std::mutex mutex;
  parallel_ranges(leaves.size(), leaf_grain, [&](size_t begin, size_t end) {
    std::vector<size_t> own;
    for (size_t i = begin; i < end; ++i) {
      if (!is_usable(leaves[i])) own.push_back(i);
    }
    const std::scoped_lock lock(mutex);
    unusable.insert(unusable.end(), own.begin(), own.end());
  });
  // The last leaves fill the gaps, since moving all the others up takes longer than a GPU's build.
  std::ranges::sort(unusable, std::greater());
  for (const size_t i : unusable) {
    leaves[i] = leaves.back();
    leaves.pop_back();
  }
  return unusable.size();
}

size_t Bvh::bytes() const {
  size_t total = instances.count * sizeof(TreeInstance) + joint.count * sizeof(WideNode) + (still ? still->bytes() : 0);
  for (const StoredTree& tree : trees) total += tree.nodes.count * sizeof(WideNode) + tree.leaves.count * sizeof(Leaf);
  return total;
}

std::vector<LeafRun> Bvh::leaf_runs() const {
  std::vector<LeafRun> runs = still ? still->leaf_runs() : std::vector<LeafRun>();
  runs.push_back({trees.front().leaves.first, trees.front().leaves.count, no_index});
  std::unordered_map<uint32_t, const ArenaRange*> leaves_by_root;
  for (const StoredTree& tree : trees) leaves_by_root[tree.nodes.first] = &tree.leaves;
  const std::vector<TreeInstance> placed = store->instances.read(instances);
  for (uint32_t i = 0; i < placed.size(); i += 1 + placed[i].moves)
    runs.push_back(
        {leaves_by_root.at(placed[i].root)->first, leaves_by_root.at(placed[i].root)->count, instances.first + i});
  return runs;
}

BvhView Bvh::view(Memory& memory) const {
  return {memory.borrow(store->nodes.block()),
          memory.borrow(empty() ? Block<Leaf>() : store->leaves.block()),
          memory.borrow(store->instances.block()),
          is_plain,
          LeafFlag::all,
          root()};
}

Bvh build_bvh(BvhInput input, const BuildGoal& goal, const Bvh* earlier) {
  const Stopwatch stopwatch;
  const auto earlier_tree = [earlier](size_t index) {
    return earlier != nullptr && index < earlier->trees.size() ? &earlier->trees[index] : nullptr;
  };
  Bvh bvh{.dropped = drop_unusable(input.world)};
  bvh.primitives = input.world.size() + input.placements.size();
  std::vector<TreeJob> prototypes, top(1);
  for (Leaves& leaves : input.prototypes) {
    bvh.dropped += drop_unusable(leaves);
    bvh.primitives += leaves.size();
    prototypes.push_back({std::move(leaves), earlier_tree(prototypes.size() + 1)});
  }
  TreeMaker maker(goal, bvh.primitives);
  maker.add(std::move(prototypes));
  std::vector<TreeInstance> instances =
      make_instances(input.placements, [&](uint32_t i) { return maker.bounds(i); }, input.world, bvh.dropped);
  bvh.is_plain = are_plain(input.world);
  top[0] = {std::move(input.world), earlier_tree(0)};
  maker.add(std::move(top));

  bvh.trees = maker.finish();
  std::ranges::rotate(bvh.trees, bvh.trees.end() - 1);
  bvh.store = maker.store();
  bvh.instances = bvh.store->instances.take(instances.size());  // the store is new, so these start at 0
  store_instances(bvh, std::move(instances));
  bvh.bounds = bvh.trees.front().bounds;
  bvh.build_seconds = stopwatch.seconds();
  return bvh;
}

Bvh add_moving_instances(std::shared_ptr<const Bvh> still, const std::vector<StoredTree>& prototypes,
                         std::span<const BvhInput::Placement> placements, const Bvh* earlier) {
  Bvh bvh{.store = still->store,
          .is_plain = false,
          .primitives = still->primitives,
          .dropped = still->dropped,
          .build_seconds = still->build_seconds};
  std::vector<TreeJob> top(1);
  std::vector<TreeInstance> instances =
      make_instances(placements, [&](uint32_t i) { return prototypes[i].bounds; }, top[0].leaves, bvh.dropped);
  if (instances.empty()) return *still;
  bvh.instances = bvh.store->instances.take(instances.size());
  for (Leaf& leaf : top[0].leaves) leaf.rows[1].tag += bvh.instances.first;
  if (earlier != nullptr && earlier->still) top[0].earlier = &earlier->trees.front();

  const BuildGoal quickest{BvhChoice::Auto};
  TreeMaker maker(quickest, instances.size(), bvh.store);
  maker.add(std::move(top));
  bvh.trees = maker.finish();
  bvh.trees.insert(bvh.trees.end(), prototypes.begin(), prototypes.end());
  store_instances(bvh, std::move(instances));
  if (!still->empty()) bvh.joint = join_trees(*bvh.store, still->trees.front(), bvh.trees.front());
  bvh.bounds = joined(still->bounds, bvh.trees.front().bounds);
  bvh.still = std::move(still);
  return bvh;
}

}  // namespace sundog
