// What a request asks of the tree builders.
#pragma once

#include "scene/flat/flat_scene.h"
#include "session/request.h"

namespace sundog {

/// It weighs the whole job and not this rank's share, so that all parts of an image are traced through the same tree.
TreeRequest tree_request(const SceneRequest& request, const RenderSettings& settings);

}  // namespace sundog
