// How a mesh changes its shape around a frame.
#pragma once

#include "scene/scene.h"

namespace sundog {

/// From the same shape at each of the `frames`, or null where it is not there. Null if it keeps its shape or, with a
/// warning, changes its topology.
std::shared_ptr<const Deformation> deformation_of(const Shape& shape, std::span<const double> frames,
                                                  std::span<const Shape* const> others, Warnings& warnings);

std::shared_ptr<const Mesh> mesh_after(const Deformation& deformation, double frames);

}  // namespace sundog
