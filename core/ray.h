#pragma once

#include "core/vector.h"

namespace sundog {

/// The points origin + t * direction for t_min < t < t_max, where t_min is not negative.
struct Ray {
  Vec3 origin{};
  float t_min = 0;
  Vec3 direction{};
  float t_max = infinity;

  SUNDOG_HD Vec3 at(float t) const { return madd(direction, t, origin); }

  /// False for a ray that is NaN, infinite, without a direction or without length. Such a ray meets nothing.
  SUNDOG_HD bool is_usable() const {
    const float size = sum(abs(direction));
    return size > 1e-30f && is_finite(size + sum(abs(origin))) && t_max > t_min;
  }
};
static_assert(sizeof(Ray) == 32);

/// 1 / direction, kept finite so that a zero component never meets an infinity. The sign of -0 is kept.
SUNDOG_HD Vec3 safe_reciprocal(Vec3 direction) {
  const float least = max(1e-15f * max_component(abs(direction)), 1e-36f);
  const auto invert = [least](float d) { return 1 / copysignf(max(fabsf(d), least), d); };
  return {invert(direction.x), invert(direction.y), invert(direction.z)};
}

SUNDOG_HD Ray normalized(Ray ray) { return {ray.origin, ray.t_min, normalize(ray.direction), ray.t_max}; }

}  // namespace sundog
