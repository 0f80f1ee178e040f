// glTF's cameras.
#pragma once

#include "formats/json_node.h"
#include "scene/scene.h"

namespace sundog::gltf {

struct Viewpoint {
  Camera camera;
  double aspect = 0;  ///< Width over height; 0 if the file leaves it open.
};

/// The target lies at the depth of `subject`, so that the viewer orbits that. Nothing if the transform is singular.
std::optional<Viewpoint> read_viewpoint(const JsonNode& source, const Transform& to_world, const Boxd& subject);

}  // namespace sundog::gltf
