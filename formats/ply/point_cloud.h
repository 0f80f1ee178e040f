// Shows bare points as spheres that just close the surface that they sample.
#pragma once

#include "core/error.h"
#include "scene/mesh.h"

namespace sundog {

/// Sets the radius of a mesh that has positions and no triangles, and drops what only triangles can use. Takes linear
/// time. Stray and repeated points do not sway it.
void make_point_cloud(Mesh& mesh, const std::string& place, Warnings& warnings);

}  // namespace sundog
