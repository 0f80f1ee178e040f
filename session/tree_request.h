// What a command asks of the tree builders.
#pragma once

#include "app/options.h"
#include "scene/flat/flat_scene.h"

namespace sundog {

/// It weighs the whole job and not this rank's share, so that all parts of an image are traced through the same tree.
TreeRequest tree_request(const Options& options, const RenderSettings& settings);

}  // namespace sundog
