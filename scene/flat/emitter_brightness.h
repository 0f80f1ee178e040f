// How bright each primitive of a textured emitter is.
#pragma once

#include <functional>
#include <vector>

#include "materials/texture.h"
#include "scene/mesh.h"

namespace sundog {

/// Estimates the root mean square of the radiance over each primitive: for points that are drawn uniformly, that is the
/// weight with the least variance. It is 0 only where no texel within reach has any light, however small the bright
/// spots are.
/// Without a mesh, it measures a sphere.
using EmitterMeter = std::function<std::vector<float>(const Mesh* mesh, const Textured<Rgb>& radiance)>;

/// The textures are in host memory.
EmitterMeter make_emitter_meter(Textures textures);

}  // namespace sundog
