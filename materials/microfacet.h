// Fresnel terms and the GGX distribution. Directions are in the shading frame, with +z on the viewer's side.
#pragma once

#include "core/color.h"
#include "core/sampling.h"

namespace sundog {

/// `eta` is the far side's refractive index over the near side's; `cosine` is not negative.
SUNDOG_HD float fresnel_dielectric(float cosine, float eta) {
  const float far2 = madd(cosine, cosine, madd(eta, eta, -1.0f));  // (eta * cosine of the refracted ray)^2
  if (far2 <= 0) return 1;
  const float far = sqrtf(far2), stretched = eta * eta * cosine;
  return (square((cosine - far) / (cosine + far)) + square((stretched - far) / (stretched + far))) / 2;
}

/// The exact reflectance for the complex index eta + ik, in real arithmetic.
SUNDOG_HD float fresnel_conductor(float cosine, float eta, float k) {
  const float cosine2 = cosine * cosine, sine2 = 1 - cosine2, real = eta * eta - k * k - sine2;
  const float modulus = sqrtf(madd(real, real, square(2 * eta * k)));
  const float mixed = 2 * cosine * safe_sqrt((modulus + real) / 2);
  const float s = (modulus + cosine2 - mixed) / max(modulus + cosine2 + mixed, 1e-20f);
  const float both = madd(cosine2, modulus, sine2 * sine2);
  const float p = s * (both - mixed * sine2) / max(madd(mixed, sine2, both), 1e-20f);
  return clamp((s + p) / 2, 0.0f, 1.0f);
}

/// Not for totally reflected directions.
SUNDOG_HD Vec3 refract(Vec3 outgoing, Vec3 normal, float eta) {
  const float cosine = dot(outgoing, normal), far = safe_sqrt(madd(cosine, cosine, madd(eta, eta, -1.0f)));
  return madd(normal, cosine - far, -outgoing) * (1 / eta);
}

struct Ggx {
  Vec2 alpha;

  /// Below this width the surface is taken to be a mirror, as in pbrt.
  SUNDOG_HD bool is_smooth() const { return max(alpha.x, alpha.y) < 1e-3f; }

  SUNDOG_HD float density(Vec3 normal) const {
    const Vec3 stretched{normal.x / alpha.x, normal.y / alpha.y, normal.z};
    return inverse_pi / (alpha.x * alpha.y * square(dot(stretched, stretched)));
  }

  /// The area of the facets that face `direction`, as seen from it: |z| (1 + Lambda).
  SUNDOG_HD float projected_area(Vec3 direction) const {
    return (fabsf(direction.z) + length(Vec3{direction.x * alpha.x, direction.y * alpha.y, direction.z})) / 2;
  }

  /// The share of the facets visible from `outgoing` that `incoming` also reaches, with Smith's correlated heights.
  SUNDOG_HD float unshadowed(Vec3 outgoing, Vec3 incoming) const {
    const float seen = projected_area(outgoing) * fabsf(incoming.z);
    return seen / madd(outgoing.z, projected_area(incoming) - fabsf(incoming.z), seen);
  }

  /// The density of reflecting `outgoing` about a visible normal into the direction whose half vector is `normal`.
  SUNDOG_HD float reflection_pdf(Vec3 outgoing, Vec3 normal) const {
    return density(normal) / (4 * projected_area(outgoing));
  }

  /// Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps". Smooth surfaces give +z.
  SUNDOG_HD Vec3 sample_visible_normal(Vec3 outgoing, Vec2 u) const {
    if (is_smooth()) return {0, 0, 1};
    const Vec3 view = normalize(Vec3{outgoing.x * alpha.x, outgoing.y * alpha.y, outgoing.z});
    const Vec3 half = sample_cone(1 + view.z, u) + view;
    return normalize(Vec3{half.x * alpha.x, half.y * alpha.y, max(half.z, 1e-7f)});
  }
};

/// Keeps one axis from being so much narrower than the other that the density overflows.
SUNDOG_HD Ggx make_ggx(Vec2 alpha) { return {{clamp(alpha.x, 1e-4f, 10.0f), clamp(alpha.y, 1e-4f, 10.0f)}}; }

}  // namespace sundog
