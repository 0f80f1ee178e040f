#include "bvh/tree_choice.h"

#include "core/parallel.h"

namespace sundog {
namespace {

/// Below these, the CPU has built a tree before a GPU has been given the work.
constexpr size_t least_clustered_primitives = 16384, least_refitted_primitives = 512;

// Rough seconds for each primitive: on one thread, and for the GPU with its copies but without the host's share.
constexpr double best_seconds = 4e-6, binned_seconds = 1e-6, gpu_seconds = 2e-8;
/// The share of the time to trace that the best tree saves.
constexpr double best_saving = 0.08;
/// However little is traced, a refitted tree may not cost more than this many times what it did.
constexpr double max_refit_growth = 1.5;

/// The top of a tree keeps most threads waiting: 16 are 4.6 times as fast as one.
double on_all_threads(double seconds) { return seconds / std::pow(static_cast<double>(thread_count()), 0.55); }

}  // namespace

bool repays_best_trees(BvhChoice choice, size_t primitives, double tracing_seconds) {
  if (choice != BvhChoice::Auto) return choice == BvhChoice::Best;
  return tracing_seconds * best_saving > on_all_threads(best_seconds * static_cast<double>(primitives));
}

TreeMaker::TreeMaker(const BuildGoal& goal, size_t primitives, std::shared_ptr<TreeStore> store)
    : goal_(goal),
      primitives_(primitives),
      wants_best_(repays_best_trees(goal.choice, primitives, goal.tracing_seconds)),
      store_(std::move(store)) {}

const std::shared_ptr<TreeStore>& TreeMaker::store() {
  if (!store_) store_ = goal_.make_store ? goal_.make_store() : std::make_shared<TreeStore>();
  return store_;
}

bool TreeMaker::is_large(const TreeJob& job) const {
  const size_t count = job.primitives().size();
  return count >= least_clustered_primitives || (goal_.choice == BvhChoice::Fast && 2 * count > primitives_);
}

bool TreeMaker::may_refit(const TreeJob& job) const {
  return job.earlier != nullptr && job.earlier->primitives == job.primitives().size() &&
         (job.primitives().size() >= least_refitted_primitives || is_large(job));
}

std::optional<StoredTree> TreeMaker::make_in_store(const TreeJob& job) {
  const bool clusters = is_large(job) && store()->prefers_clustering();
  if (std::optional<StoredTree> tree = may_refit(job) ? store()->refit(*job.earlier, job.primitives()) : std::nullopt) {
    const double rebuilding =
        static_cast<double>(primitives_) * (clusters ? gpu_seconds : on_all_threads(binned_seconds));
    if (tree->growth <= max_refit_growth && (tree->growth - 1) * goal_.tracing_seconds <= rebuilding) return tree;
  }
  return clusters ? store()->cluster(job.primitives()) : std::nullopt;
}

void TreeMaker::add(std::vector<TreeJob> jobs) {
  const size_t first = trees_.size();
  trees_.resize(first + jobs.size());
  std::vector<size_t> small, large, left_over;
  for (size_t i = 0; i < jobs.size(); ++i) {
    primitive_counts_.push_back(jobs[i].primitives().size());
    (!wants_best_ && (is_large(jobs[i]) || may_refit(jobs[i])) ? large : small).push_back(i);
  }
  const auto build_on_host = [&](const std::vector<size_t>& which) {
    parallel_for(which.size(), [&](size_t i) {
      const TreeJob job = std::move(jobs[which[i]]);
      const std::vector<Leaf> fetched = job.in_store.read();
      const std::span<const Leaf> leaves = fetched.empty() ? job.primitives() : fetched;
      trees_[first + which[i]] = wants_best_ ? build_best_tree(leaves) : build_binned_tree(leaves);
    });
  };
  build_on_host(small);
  for (const size_t i : large) {
    if (std::optional<StoredTree> tree = make_in_store(jobs[i])) {
      trees_[first + i] = std::move(*tree);
    } else {
      left_over.push_back(i);
    }
  }
  build_on_host(left_over);
}

const Box& TreeMaker::bounds(size_t index) const {
  return std::visit([](const auto& tree) -> const Box& { return tree.bounds; }, trees_[index]);
}

std::vector<StoredTree> TreeMaker::finish() {
  std::vector<Tree> built;
  for (auto& tree : trees_) {
    if (Tree* own = std::get_if<Tree>(&tree)) built.push_back(std::move(*own));
  }
  std::vector<StoredTree> added = store()->add(std::move(built)), all;
  auto next = added.begin();
  for (size_t i = 0; i < trees_.size(); ++i) {
    StoredTree* stored = std::get_if<StoredTree>(&trees_[i]);
    if (stored == nullptr) {
      stored = &*next++;
      stored->primitives = primitive_counts_[i];
      stored->method = wants_best_ ? TreeMethod::Best : TreeMethod::Binned;
    }
    all.push_back(std::move(*stored));
  }
  return all;
}

}  // namespace sundog
