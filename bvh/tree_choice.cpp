#include "bvh/tree_choice.h"

#include <algorithm>

#include "bvh/leaf_box.h"
#include "bvh/node_boxes.h"
#include "core/parallel.h"

namespace sundog {
namespace {

/// Below this the CPU is done before a GPU has been given the work.
constexpr size_t least_gpu_primitives = 16384;

// Rough seconds for each primitive: on one thread, and for the GPU with its copies but without the host's share.
constexpr double best_seconds = 4e-6, binned_seconds = 1e-6, gpu_seconds = 2e-8;
/// The share of the time to trace that the best tree saves.
constexpr double best_saving = 0.08;
/// However little is traced, a refitted tree may not cost more than this many times what it did.
constexpr double max_refit_growth = 1.5;

/// The top of a tree keeps most threads waiting: 16 are 4.6 times as fast as one.
double on_all_threads(double seconds) { return seconds / std::pow(static_cast<double>(thread_count()), 0.55); }

bool has_same_leaves(const Tree& tree, const std::vector<Leaf>& leaves) {
  for (size_t i = 0; i < tree.order.size(); ++i) {
    if (bytes_of_leaf(tree.leaves[i]) != bytes_of_leaf(leaves[tree.order[i]])) return false;
  }
  return true;
}

ChosenTree best_tree(const std::vector<Leaf>& leaves) {
  return {build_best_tree(leaves), {.method = TreeMethod::Best, .primitives = leaves.size(), .is_best = true}};
}

}  // namespace

TreeCost tree_cost(std::span<const WideNode> nodes) {
  constexpr size_t piece_size = 4096;
  std::vector<TreeCost> sums((nodes.size() + piece_size - 1) / piece_size);
  const auto grid_area = [](const WideNode& node) {
    return Boxd{{}, Vec3{node.step(0), node.step(1), node.step(2)}.as<double>() * 255.0}.half_area();
  };
  parallel_for(sums.size(), [&](size_t piece) {
    for (size_t i = piece * piece_size; i < min(nodes.size(), (piece + 1) * piece_size); ++i) {
      double area = 0;
      for (int slot = 0; slot < node_width; ++slot)
        area += is_slot_used(nodes[i], slot) ? slot_box(nodes[i], slot).half_area() : 0;
      if (area == 0) continue;
      sums[piece].visits += area / grid_area(nodes[0]);
      sums[piece].overlap += area / grid_area(nodes[i]) / static_cast<double>(nodes.size());
    }
  });
  TreeCost total;
  for (const TreeCost& sum : sums) total = {total.visits + sum.visits, total.overlap + sum.overlap};
  return total;
}

TreeChooser::TreeChooser(BuildGoal goal, size_t primitives) : goal_(std::move(goal)), primitives_(primitives) {}

bool TreeChooser::repays_best(double tracing_seconds) const {
  if (goal_.choice != BvhChoice::Auto) return goal_.choice == BvhChoice::Best;
  return tracing_seconds * best_saving > on_all_threads(best_seconds * static_cast<double>(primitives_));
}

std::unique_ptr<TreeBuilder> TreeChooser::gpu_builder_for(size_t primitives) const {
  const bool is_asked_for = goal_.choice == BvhChoice::Fast && 2 * primitives > primitives_;
  return goal_.make_gpu_builder && (is_asked_for || primitives >= least_gpu_primitives) ? goal_.make_gpu_builder()
                                                                                        : nullptr;
}

std::optional<ChosenTree> TreeChooser::reuse(const ChosenTree& earlier, const std::vector<Leaf>& leaves) const {
  if (leaves.empty() || earlier.origin.primitives != leaves.size()) return {};
  ChosenTree tree{{}, earlier.origin};
  if (has_same_leaves(earlier, leaves)) {
    // No frame knows how many will follow. Building once the loss so far equals the build at most doubles the cost.
    tree.origin.kept_seconds += goal_.tracing_seconds;
    if (!earlier.origin.is_best && repays_best(tree.origin.kept_seconds)) return best_tree(leaves);
    static_cast<Tree&>(tree) = earlier;
    tree.device_seconds = 0;
    tree.origin.method = TreeMethod::Kept;
    return tree;
  }
  if (repays_best(goal_.tracing_seconds)) return {};

  const std::unique_ptr<TreeBuilder> gpu = gpu_builder_for(leaves.size());
  static_cast<Tree&>(tree) = gpu ? gpu->refit(earlier, leaves) : TreeBuilder().refit(earlier, leaves);
  tree.origin = {TreeMethod::Refitted, leaves.size()};
  const TreeCost now = tree_cost(tree.nodes),
                 then = earlier.origin.cost_when_built ? *earlier.origin.cost_when_built : tree_cost(earlier.nodes);
  tree.origin.cost_when_built = then;
  const double growth = max(now.visits / then.visits, now.overlap / then.overlap);
  const double rebuilding = static_cast<double>(primitives_) * (gpu ? gpu_seconds : on_all_threads(binned_seconds));
  if (!(growth <= max_refit_growth) || (growth - 1) * goal_.tracing_seconds > rebuilding) return {};
  return tree;
}

ChosenTree TreeChooser::make(std::vector<Leaf> leaves, const ChosenTree* earlier) const {
  if (std::optional<ChosenTree> reused = earlier != nullptr ? reuse(*earlier, leaves) : std::nullopt)
    return std::move(*reused);
  const auto chosen = [count = leaves.size()](Tree tree, TreeMethod method) {
    return ChosenTree{std::move(tree), {method, count}};
  };
  if (repays_best(goal_.tracing_seconds)) return best_tree(leaves);
  if (const std::unique_ptr<TreeBuilder> gpu = gpu_builder_for(leaves.size())) {
    if (std::optional<Tree> tree = gpu->build(leaves)) return chosen(std::move(*tree), TreeMethod::Clustered);
  }
  return chosen(build_binned_tree(leaves), TreeMethod::Binned);
}

}  // namespace sundog
