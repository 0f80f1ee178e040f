// Works out which medium a point is in: for the camera, and for shapes that do not say what surrounds them.
#pragma once

#include "scene/flat_scene.h"

namespace sundog {

/// Adds a few probes just outside the shape that these leaves make up.
void add_probes(std::span<const Leaf> leaves, const Transform& to_world, std::vector<Probe>& probes);

/// Gives each nested shape the medium that most of its probes are in.
void resolve_nesting(FlatGeometry& geometry);

/// The medium at the camera's eye.
uint32_t medium_at_eye(const FlatGeometry& geometry, const Camera& camera);

}  // namespace sundog
