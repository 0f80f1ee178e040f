// The stages that trace rays against level sets, and in the modes `iso` and `voxels` against every grid.
#pragma once

#include "shaders/isosurface_hit.h"
#include "shaders/path.h"

namespace sundog {

/// Replaces `hit` by a nearer one, or by any that is before it.
template <Query Wanted>
SUNDOG_HD void trace_isosurfaces(const RenderView& view, Ray ray, Hit& hit) {
  const SceneView& scene = view.scene;
  ray.t_max = min(ray.t_max, hit.t);
  VolumeSearch search;
  for (uint32_t item = search.next(scene.volumes, ray); item != no_index; item = search.next(scene.volumes, ray)) {
    if (item & fill_item || !view.shows_surface(scene.media[item])) continue;
    const MediumView& medium = scene.media[item];
    const SurfaceCrossing crossing =
        cross_isosurface(medium, ray, view.mode == RenderMode::Voxels ? SurfaceFilter::Cubes : medium.surface.filter);
    if (!crossing.found()) continue;
    hit = isosurface_hit(crossing, item);
    if (Wanted == Query::Any) return;
    ray.t_max = crossing.t;
  }
}

}  // namespace sundog
