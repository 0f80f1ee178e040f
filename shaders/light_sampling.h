// From a light to the film: by a shadow ray, or by a path that leaves the scene.
#pragma once

#include "shaders/film.h"
#include "shaders/lights.h"
#include "shaders/path.h"

namespace sundog {

SUNDOG_HD ShadowRay shadow_towards(const LightSample& light, const RayStart& start, const Payload& arriving,
                                   PathKey key, ShadowNotes notes = {}) {
  notes.route.group = light.group;
  ShadowRay shadow{start,
                   {light.direction, infinity},
                   arriving,
                   key,
                   light.is_delta && light.target == no_index ? to_delta_light : light.target,
                   notes};
  if (!light.is_at_infinity) {
    const Vec3 offset = light.end - start.origin, direction = normalize_or(offset, light.direction);
    shadow.reach = {direction, dot(offset, direction) * (1 - 32 * rounding_error)};
  }
  return shadow;
}

/// Light groups need each light by itself.
template <class Share = WholeShare>
SUNDOG_HD void add_escaped_light(const RenderView& view, const PathState& path, Share share = {}) {
  const SceneView& scene = view.scene;
  const bool is_split = view.film.layers.groups > 0, is_rgb = skips_spectrum(view, path);
  SUNDOG_NO_UNROLL
  for (uint32_t index = 0; index < (is_split ? scene.lights.at_infinity : 1); ++index) {
    const Spectrum light = escaped_light(scene.lights, path.reach.direction, path.history.scatter_pdf,
                                         is_rgb ? Wavelengths{} : scene.exposure.wavelengths, share, index,
                                         is_split ? index + 1 : no_index);
    add_light(view, {path.throughput.value * light, path.throughput.pixel}, path.history.key.depth,
              escaping(path.notes.route).from(LightGroups::in(scene.groups.of_light, index)), is_rgb);
  }
}

}  // namespace sundog
