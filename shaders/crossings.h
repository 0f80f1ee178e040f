// The surfaces that a ray crosses, one after another.
#pragma once

#include "shaders/surface.h"

namespace sundog {

struct Crossing {
  float t = 0;
  float uncertainty = 0;  ///< Another surface within this distance along the ray may be in the same place.
  uint32_t shape = no_index;
  bool goes_outside = false;
  Hit hit;
};

SUNDOG_HD float hit_uncertainty(float t, const Surface& surface, float cosine) {
  return madd(t, 16 * rounding_error, 2 * surface.clearance / max(fabsf(cosine), 0.01f));
}

/// Of two triangles at exactly the same distance, such as the faces of boxes that touch, both are found.
class CrossingSearch {
 public:
  /// False when there are no more before the ray's end. The ray is the same each time, or shorter.
  SUNDOG_HD bool next(const SceneView& scene, const BvhView& bvh, Ray ray, Crossing& crossing) {
    ray.t_min = last_triangle_ == no_index ? t_ : t_ * below_one;
    const Hit hit = traverse<Query::Closest>(bvh, ray, {last_triangle_});
    if (!hit.found()) return false;
    const Surface surface = surface_at<Detail::Geometry>(scene, bvh, ray, hit);
    const float cosine = dot(ray.direction, surface.normal);
    last_triangle_ = hit.t > t_ && !surface.is_sphere ? surface.number : no_index;
    t_ = max(hit.t, t_);
    crossing = {t_, hit_uncertainty(t_, surface, cosine), surface.shape, cosine > 0, hit};
    return true;
  }

 private:
  float t_ = 0;
  uint32_t last_triangle_ = no_index;
};

}  // namespace sundog
