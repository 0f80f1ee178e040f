// What a request asks of the tree builders.
#pragma once

#include "session/request.h"

namespace sundog {

/// It weighs the whole job and not this rank's share, so that all parts of an image are traced through the same tree.
BuildGoal build_goal(const SceneRequest& request, const RenderSettings& settings);

/// Where most of a scene moves and a frame takes long, one tree for all of it costs less than tracing through
/// instances.
void merge_if_worthwhile(Scene& scene, const BuildGoal& goal);

}  // namespace sundog
