// Spares rays the boundary around a grid, where it can make no difference.
#pragma once

#include "scene/scene.h"

namespace sundog {

struct FreedMedium {
  Scene scene;
  uint32_t medium;
};

/// pbrt scenes wrap a grid in an invisible sphere or box. If that is the scene's only change of medium, this gives
/// the same scene with the grid standing free instead, which is faster to render. A box that cuts the grid clips it.
std::optional<FreedMedium> free_wrapped_grid(const Scene& scene);

}  // namespace sundog
