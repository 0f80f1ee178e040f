// How light is shared between paths from the camera and paths from the lights.
//
// This is the power heuristic over scattering, shadow rays and light paths. With every vertex taken to scatter alike in
// both directions, the ratio of the densities depends only on the path's two ends: on the `odds` of its first vertex,
// and on the density of the light's rays. Any ratio that both kinds of path agree on leaves the image unbiased.
#pragma once

#include "shaders/guiding/steering.h"

namespace sundog {

/// A light path's chance of being seen at this vertex, over a camera path's chance of scattering there as it does with
/// `pdf`, for a unit density of light paths in area and angle.
template <class Point>
SUNDOG_HD float first_vertex_odds(const RenderView& view, const Point& point, Vec3 to_camera, Vec3 to_light,
                                  float pdf) {
  const CameraView& camera = view.camera;
  const float depth = dot(point.position() - camera.start, camera.axes.z) + camera.start_depth;
  const float spread = camera.optics == Optics::Orthographic ? 1 : square(depth) * -dot(to_camera, camera.axes.z);
  const float footprint =
      fabsf(camera.pixel_step.x * camera.pixel_step.y) * spread / max(point.cosine(to_camera), 1e-6f);
  return view.light_paths.per_sample * footprint * point.cosine(to_light) / pdf;
}

/// The area over which a light's rays have spread at this distance, for each unit of their solid angle at its end.
SUNDOG_HD float beam_area(const LightPathView& paths, float distance) {
  return pi * square(distance < infinity ? distance : paths.sun_radius);
}

/// The density of light paths in area and angle, over that of the camera's two ways to the light. `scatter_pdf` is
/// weighed_pdf() at the vertex beside the light, or 0 if that is specular.
SUNDOG_HD float relative_ray_density(const RenderView& view, float nominal_radiance, float distance,
                                     float scatter_pdf) {
  const float density = nominal_radiance / view.light_paths.total_power;
  const float aimed = scatter_pdf > 0 ? density * beam_area(view.light_paths, distance) / scatter_pdf : 0;
  return view.guide.tune[3] * density * inverse_sqrt(1 + square(min(aimed, 1e18f)));
}

SUNDOG_HD float camera_path_share(float ratio) { return 1 / (1 + square(min(ratio, 1e18f))); }

/// A WholeShare for a camera path with these odds, whose ray is on its way to a light.
struct CameraShare {
  const RenderView* view;
  Vec3 origin, direction;
  float odds, scatter_pdf;

  SUNDOG_HD float operator()(float nominal_radiance, float distance) const {
    const LightPathView& paths = view->light_paths;
    if (odds == 0) return 1;
    if (distance == infinity && !(length(cross(paths.sun_target - origin, direction)) < paths.sun_radius)) return 1;
    return camera_path_share(odds * relative_ray_density(*view, nominal_radiance, distance, scatter_pdf));
  }
};

}  // namespace sundog
