// From a sample of a light to the ray that tests it.
#pragma once

#include "shaders/lights.h"
#include "shaders/path.h"

namespace sundog {

SUNDOG_HD ShadowRay shadow_towards(const LightSample& light, const RayStart& start, const Payload& arriving,
                                   PathKey key) {
  ShadowRay shadow{start,
                   {light.direction, infinity},
                   arriving,
                   key,
                   light.is_delta && light.target == no_index ? to_delta_light : light.target};
  if (!light.is_at_infinity) {
    const Vec3 offset = light.end - start.origin, direction = normalize_or(offset, light.direction);
    shadow.reach = {direction, dot(offset, direction) * (1 - 32 * rounding_error)};
  }
  return shadow;
}

}  // namespace sundog
