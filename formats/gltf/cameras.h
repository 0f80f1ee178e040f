// glTF's cameras.
#pragma once

#include "formats/json_node.h"
#include "formats/model_choices.h"

namespace sundog::gltf {

/// The target lies at the depth of `subject`, so that the viewer orbits that. Nothing if the transform is singular.
std::optional<ModelCamera> read_viewpoint(const JsonNode& source, const Transform& to_world, const Boxd& subject);

}  // namespace sundog::gltf
