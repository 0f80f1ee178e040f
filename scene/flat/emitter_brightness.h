// How bright each primitive of a textured emitter is.
#pragma once

#include <span>
#include <vector>

#include "scene/flat/scene_view.h"

namespace sundog {

/// Estimates the root mean square of the radiance over each of `emitters`: for points that are drawn uniformly, that
/// is the weight with the least variance. It is 0 only where no texel within reach has any light, however small the
/// bright spots are. `scene` is in host memory, and needs only its shapes, their vertices, and the textures.
std::vector<float> emitter_brightness(const SceneView& scene, std::span<const Leaf> emitters);

}  // namespace sundog
