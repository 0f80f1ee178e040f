// The Henyey-Greenstein phase function. Positive g scatters forward.
#pragma once

#include "core/sampling.h"

namespace sundog {

/// The lobe is too narrow for floats beyond this.
constexpr float max_anisotropy = 0.999f;

/// Also the density of sample_phase(). `cosine` is between the directions of travel before and after.
SUNDOG_HD float evaluate_phase(float g, float cosine) {
  const float strength = fabsf(g), turn = max(1 - (g < 0 ? -cosine : cosine), 0.0f);
  const float distance2 = madd(2 * strength, turn, square(1 - strength));
  return uniform_sphere_pdf * (1 - g * g) / (distance2 * sqrtf(distance2));
}

/// The usual inverse, factored so that it needs no special case at g = 0 and keeps its precision near the peak.
SUNDOG_HD Vec3 sample_phase(float g, Vec3 direction, Vec2 u) {
  const float strength = fabsf(g), rest = 1 - u.x, scale = madd(2 * strength, rest, 1 - strength);
  const float drop = 2 * u.x * square((1 - strength) / scale) * madd(strength, rest, 1.0f);
  const Vec3 local = direction_at(safe_sqrt(drop * (2 - drop)), 1 - drop, u.y);
  return frame_around(g < 0 ? -direction : direction).to_world(local);
}

}  // namespace sundog
