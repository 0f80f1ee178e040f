// Keyframe animation of nodes and morph weights.
#pragma once

#include "formats/gltf/nodes.h"

namespace sundog::gltf {

/// In seconds. No keys are decoded if the file states it.
double duration_of(Asset& asset, const JsonNode& animation);

/// The first animation, and each later one that moves only what none before it does. Exporters write one for each
/// object of a scene, or one for each of a character's moves.
std::vector<uint32_t> compatible_animations(const Asset& asset);

/// Each channel holds its first value before it starts, and its last after it ends.
void animate(Asset& asset, const JsonNode& animation, double seconds, std::vector<NodePose>& poses);

}  // namespace sundog::gltf
