// The stages that carry rays through media.
//
// A ray is in at most one surface-bound medium at a time, which changes at boundaries, and in any number of free
// volumes. Extinctions add, so each is tracked on its own: the nearest collision wins, and transmittances multiply.
#pragma once

#include "shaders/film.h"
#include "shaders/sampler.h"

namespace sundog {

/// Hands out the stretches of a ray that lie in one medium: those between boundaries in order, then the free volumes.
class MediumSpans {
 public:
  SUNDOG_HD MediumSpans(const Ray& ray, uint32_t medium) : ray_(ray), first_medium_(medium), bound_medium_(medium) {}

  /// The next medium and the ray's stretch in it; no_index when there are no more.
  SUNDOG_HD uint32_t next(const SceneView& scene, Ray& span) {
    while (bound_start_ < ray_.t_max) {
      span = {ray_.origin, bound_start_, ray_.direction, ray_.t_max};
      const uint32_t medium = bound_medium_;
      cross_boundary(scene, span);
      bound_start_ = span.t_max;
      if (medium != no_index) return medium;
    }
    span = ray_;
    return next_free_ < scene.free_media.size ? scene.free_media[next_free_++] : no_index;
  }

  /// Later stretches end here.
  SUNDOG_HD void shorten(float t) { ray_.t_max = t; }

  /// The surface-bound medium where the ray now ends, once all spans were taken.
  SUNDOG_HD uint32_t final_medium(const SceneView& scene) {
    if (ray_.t_max >= last_crossing_) return bound_medium_;
    if (ray_.t_max >= previous_crossing_) return previous_medium_;
    // A free volume ended the ray several boundaries back.
    bound_medium_ = first_medium_;
    for (Ray span = ray_; cross_boundary(scene, span);) span = {ray_.origin, span.t_max, ray_.direction, ray_.t_max};
    return bound_medium_;
  }

 private:
  /// Ends the span at its first boundary, if it has one. A boundary that lies on the surface where the ray ends is
  /// not crossed, so a box of fog may stand on a floor.
  SUNDOG_HD bool cross_boundary(const SceneView& scene, Ray& span) {
    if (scene.boundaries.leaves.empty()) return false;
    const Ray search{span.origin, span.t_min, span.direction, span.t_max * (1 - 0x1p-16f)};
    const Hit hit = traverse<Query::Closest>(scene.boundaries, search);
    if (!hit.found()) return false;
    const Surface boundary = surface_at<Detail::Geometry>(scene, scene.boundaries, span, hit);
    const bool goes_outside = dot(span.direction, boundary.normal) > 0;
    previous_medium_ = bound_medium_;
    previous_crossing_ = span.t_min;
    bound_medium_ = scene.shapes[boundary.shape].appearance.media.after_crossing(bound_medium_, goes_outside);
    span.t_max = last_crossing_ = hit.t;
    return true;
  }

  Ray ray_;
  uint32_t first_medium_, bound_medium_, previous_medium_ = no_index, next_free_ = 0;
  float bound_start_ = 0, last_crossing_ = 0, previous_crossing_ = 0;
};

/// Replaces `hit` if the path collides in a medium before it, and updates the path's throughput and medium.
SUNDOG_HD void collide_in_media(const RenderView& view, PathState& path, Hit& hit) {
  const SceneView& scene = view.scene;
  PathKey& key = path.history.key;
  PhiloxStream random = path_stream(view, path.throughput.pixel, key, Purpose::Collision);
  MediumSpans spans({path.start.origin, 0, path.reach.direction, hit.t}, key.medium_index());
  Ray span;
  for (uint32_t medium = spans.next(scene, span); medium != no_index; medium = spans.next(scene, span)) {
    // A collision that a nearer one replaces keeps its weight, whose mean beyond the nearer one is 1.
    const Collision collision = sample_collision(scene.media[medium], span, path.throughput.value, random);
    path.throughput.value *= collision.weight;
    if (!collision.happened) continue;
    hit = {collision.t, medium_collision, medium};
    spans.shorten(collision.t);
  }
  key.medium = static_cast<uint16_t>(spans.final_medium(scene));
}

/// What arrives of a shadow ray that no surface blocks.
SUNDOG_HD Rgb attenuate_in_media(const RenderView& view, const ShadowRay& shadow) {
  PhiloxStream random = path_stream(view, shadow.light.pixel, shadow.key, Purpose::Transmittance);
  MediumSpans spans(shadow.ray(), shadow.key.medium_index());
  Rgb light = shadow.light.value;
  Ray span;
  while (!is_black(light)) {
    const uint32_t medium = spans.next(view.scene, span);
    if (medium == no_index) break;
    light *= estimate_transmittance(view.scene.media[medium], span, light, random);
  }
  return light;
}

}  // namespace sundog
