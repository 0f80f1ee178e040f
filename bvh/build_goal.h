// What a job asks of the tree builders.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "core/names.h"

namespace sundog {

class TreeStore;

/// Fast trees are built in the least time, and the best are traced in the least. Auto minimises the sum.
enum class BvhChoice : uint8_t { Auto, Fast, Best };
constexpr Named<BvhChoice> bvh_choices[] = {
    {"auto", BvhChoice::Auto}, {"fast", BvhChoice::Fast}, {"best", BvhChoice::Best}};

struct BuildGoal {
  BvhChoice choice = BvhChoice::Fast;
  /// About how long the job would trace rays through fast trees.
  double tracing_seconds = 0;
  /// Without this, trees are kept in host memory. It is called as late as possible, since it may wait for a GPU to
  /// start.
  std::function<std::shared_ptr<TreeStore>()> make_store;
};

}  // namespace sundog
