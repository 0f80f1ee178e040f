// The scene's lights in one list, with what chooses among them.
#pragma once

#include <span>

#include "core/memory.h"
#include "materials/texture.h"
#include "scene/light_records.h"

namespace sundog {

struct FlatGeometry;
struct Scene;

struct FlatLights {
  std::vector<Light> lights;
  std::vector<float> cdf;
  uint32_t at_infinity = 0, key = 0;

  LightsView view(Memory& memory, const EnvironmentView& environment) const {
    return {memory.share(lights), {memory.share(cdf)}, at_infinity, environment, key};
  }
};

/// Lights are chosen by power. The emitters come last, and the shapes' `light_offset` is moved to match.
FlatLights flatten_lights(const Scene& scene, FlatGeometry& geometry, Textures textures,
                          std::span<const double> fire_powers = {});

}  // namespace sundog
