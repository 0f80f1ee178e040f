// Warps from the unit square to disks, triangles and directions. Densities are per unit solid angle.
#pragma once

#include "core/vector.h"

namespace sundog {

constexpr float uniform_sphere_pdf = inverse_pi / 4;

/// A point on the unit circle, `turns` of the way round from -x. The GPU's fast sine is accurate on [-pi, pi].
SUNDOG_HD Vec2 circle_point(float turns) {
  const float angle = madd(turns, 2 * pi, -pi);
  return {cosf(angle), sinf(angle)};
}

SUNDOG_HD Vec3 direction_at(float sine, float cosine, float turns) {
  const Vec2 around = circle_point(turns);
  return {sine * around.x, sine * around.y, cosine};
}

SUNDOG_HD Vec2 sample_disk(Vec2 u) { return circle_point(u.y) * sqrtf(u.x); }

/// About +z, which is never zero. The density is z / pi.
SUNDOG_HD Vec3 sample_cosine_hemisphere(Vec2 u) { return direction_at(sqrtf(u.x), sqrtf(1 - u.x), u.y); }

/// Uniform in the cone about +z whose cap has this height, 1 - cos(half angle). Height 2 is the whole sphere.
SUNDOG_HD Vec3 sample_cone(float height, Vec2 u) {
  const float drop = u.x * height;
  return direction_at(safe_sqrt(drop * (2 - drop)), 1 - drop, u.y);
}

SUNDOG_HD float cone_pdf(float height) { return inverse_pi / (2 * height); }
SUNDOG_HD Vec3 sample_sphere(Vec2 u) { return sample_cone(2, u); }

/// Uniform barycentric weights. Heitz 2019, "A Low-Distortion Map Between Triangle and Square".
SUNDOG_HD Vec3 sample_triangle(Vec2 u) {
  const float half = min(u.x, u.y) / 2;
  const Vec2 weights = u.y > u.x ? Vec2{half, u.y - half} : Vec2{u.x - half, half};
  return {weights.x, weights.y, 1 - weights.x - weights.y};
}

/// Veach's power heuristic for the strategy that was used, whose density is not zero.
SUNDOG_HD float mis_weight(float used_pdf, float other_pdf) { return 1 / (1 + square(other_pdf / used_pdf)); }

}  // namespace sundog
