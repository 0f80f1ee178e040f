// How light is shared between paths from the camera and paths from the lights.
//
// This is the power heuristic over scattering, shadow rays and light paths. With every vertex taken to scatter alike in
// both directions, the ratio of the densities depends only on the path's two ends: on the `odds` of its first vertex,
// and on the density of the light's rays. Any ratio that both kinds of path agree on leaves the image unbiased.
#pragma once

#include "shaders/guiding/steering.h"

namespace sundog {

/// A light path's chance of being seen at this vertex, over a camera path's chance of scattering there as it does with
/// `pdf`, for a unit density of light paths in area and angle. There are as many of them as pixels.
template <class Point>
SUNDOG_HD float first_vertex_odds(const RenderView& view, const Point& point, Vec3 to_camera, Vec3 to_light,
                                  float pdf) {
  const CameraView& camera = view.camera;
  const float depth = dot(point.position() - camera.start, camera.axes.z) + camera.start_depth;
  const float spread = camera.optics == Optics::Orthographic ? 1 : square(depth) * -dot(to_camera, camera.axes.z);
  const float footprint =
      fabsf(camera.pixel_step.x * camera.pixel_step.y) * spread / max(point.cosine(to_camera), 1e-6f);
  return static_cast<float>(view.image_pixels()) * footprint * point.cosine(to_light) / pdf;
}

/// The rays of one light, where they meet their first vertex.
struct Beam {
  float density;  ///< In area and angle. Infinite for a point or for parallel light.
  float area;     ///< Over which they have spread.

  /// That density, over the one of the camera's two ways to the light. `scatter_pdf` is 0 if the vertex is specular.
  SUNDOG_HD float relative_density(float scatter_pdf) const {
    if (!(scatter_pdf > 0)) return density < infinity ? density : 0;  // no camera path finds a point's caustics
    const float spread = 1 / density, aimed = area / scatter_pdf, larger = max(max(spread, aimed), 1e-30f);
    return larger < infinity ? inverse_sqrt(square(spread / larger) + square(aimed / larger)) / larger : 0;
  }
};

/// Lights are chosen by their power, so the density of their rays follows their radiance.
SUNDOG_HD Beam lamp_beam(const LightPathView& paths, float nominal_radiance, float distance) {
  return {nominal_radiance / paths.total_power, pi * square(distance)};
}

SUNDOG_HD Beam sun_beam(const LightPathView& paths, float nominal_radiance, float offset) {
  const float area = paths.sun_area(offset);
  return {nominal_radiance / paths.total_power * (paths.sun_area(0) / area), area};
}

SUNDOG_HD float camera_path_share(float ratio) { return 1 / (1 + square(min(ratio, 1e18f))); }

/// A WholeShare for a camera path with these odds, whose ray is on its way to a light.
struct CameraShare {
  const RenderView* view;
  Vec3 origin, direction;
  float odds, scatter_pdf;

  SUNDOG_HD float operator()(float nominal_radiance, float distance) const {
    const LightPathView& paths = view->light_paths;
    if (odds == 0 || (nominal_radiance == infinity && !paths.has_delta_lights)) return 1;
    const float offset = length(cross(paths.sun_target - origin, direction));
    if (distance == infinity && !(offset < paths.sun_radius * LightPathView::sun_reach)) return 1;
    const Beam beam =
        distance < infinity ? lamp_beam(paths, nominal_radiance, distance) : sun_beam(paths, nominal_radiance, offset);
    return camera_path_share(odds * beam.relative_density(scatter_pdf));
  }
};

}  // namespace sundog
