// Which builder a tree gets, and whether an earlier tree will do.
#pragma once

#include <functional>
#include <memory>

#include "bvh/wide_tree.h"
#include "core/names.h"

namespace sundog {

/// Fast trees are built in the least time, and the best are traced in the least. Auto minimises the sum.
enum class BvhChoice : uint8_t { Auto, Fast, Best };
constexpr Named<BvhChoice> bvh_choices[] = {
    {"auto", BvhChoice::Auto}, {"fast", BvhChoice::Fast}, {"best", BvhChoice::Best}};

enum class TreeMethod : uint8_t { Binned, Clustered, Best, Refitted, Kept };
constexpr Named<TreeMethod> tree_methods[] = {{"binned", TreeMethod::Binned},
                                              {"clustered", TreeMethod::Clustered},
                                              {"best", TreeMethod::Best},
                                              {"refitted", TreeMethod::Refitted},
                                              {"kept", TreeMethod::Kept}};

/// Two estimates of what tracing a tree costs. The first misses disorder among parts that are small beside the whole.
struct TreeCost {
  double visits = 0;   ///< The children that a ray through the root is expected to meet.
  double overlap = 0;  ///< The same for a ray through one node, on average.
};

TreeCost tree_cost(std::span<const WideNode> nodes);

/// How a tree came about.
struct TreeOrigin {
  TreeMethod method = TreeMethod::Binned;
  size_t primitives = 0;
  std::optional<TreeCost> cost_when_built;  ///< Once it has been refitted.
  double kept_seconds = 0;                  ///< How long it has been traced in the frames that kept it.
  bool is_best = false;                     ///< Also once it is kept.
};

struct ChosenTree : Tree {
  TreeOrigin origin;
};

struct BuildGoal {
  BvhChoice choice = BvhChoice::Fast;
  /// About how long the job would trace rays through fast trees.
  double tracing_seconds = 0;
  /// Asked only for large trees, and with Fast for one that is most of the scene. It may wait, and may give null.
  std::function<std::unique_ptr<TreeBuilder>()> make_gpu_builder;
};

/// Makes the trees of one scene, which has so many primitives in all. Thread-safe.
class TreeChooser {
 public:
  TreeChooser(BuildGoal goal, size_t primitives);

  /// `earlier` is the last frame's tree in this place, or null.
  ChosenTree make(std::vector<Leaf> leaves, const ChosenTree* earlier) const;

 private:
  bool repays_best(double tracing_seconds) const;
  std::unique_ptr<TreeBuilder> gpu_builder_for(size_t primitives) const;
  std::optional<ChosenTree> reuse(const ChosenTree& earlier, const std::vector<Leaf>& leaves) const;

  BuildGoal goal_;
  size_t primitives_;
};

}  // namespace sundog
