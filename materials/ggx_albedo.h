// How much light a rough surface returns after one scattering event. The principled material gives back what is
// missing, and passes to each layer what the one above has not reflected.
#pragma once

#include "materials/microfacet.h"

namespace sundog {

SUNDOG_HD float schlick_weight(float cosine) {
  const float rest = max(1 - cosine, 0.0f);
  return square(square(rest)) * rest;
}

/// The mean of value(normal) over the visible normals, on a Fibonacci lattice that is denser in GGX's long tail.
template <class Value>
SUNDOG_HD Vec2 mean_over_facets(const Ggx& ggx, Vec3 outgoing, int count, Value value) {
  Vec2 total{};
  SUNDOG_NO_UNROLL
  for (int i = 0; i < count; ++i) {
    const float tail = (static_cast<float>(i) + 0.5f) / static_cast<float>(count);
    const Vec2 u{1 - tail * tail, fraction(static_cast<float>(i) * golden_step)};
    total = total + value(ggx.sample_visible_normal(outgoing, u)) * tail;
  }
  return total * (2 / static_cast<float>(count));
}

/// x: what facets that reflect everything return. y: the part of that which Schlick's weight selects.
SUNDOG_HD Vec2 integrate_mirror_facets(const Ggx& ggx, Vec3 outgoing, int count) {
  return mean_over_facets(ggx, outgoing, count, [&](Vec3 normal) {
    const Vec3 incoming = reflect(outgoing, normal);
    return Vec2{1, schlick_weight(dot(outgoing, normal))} * (incoming.z > 0 ? ggx.unshadowed(outgoing, incoming) : 0);
  });
}

/// x: what facets of glass reflect. y: what they transmit.
SUNDOG_HD Vec2 integrate_glass_facets(const Ggx& ggx, Vec3 outgoing, float eta, int count) {
  return mean_over_facets(ggx, outgoing, count, [&](Vec3 normal) {
    const float fresnel = fresnel_dielectric(max(dot(outgoing, normal), 0.0f), eta);
    const Vec3 reflected = reflect(outgoing, normal), refracted = refract(outgoing, normal, eta);
    return Vec2{reflected.z > 0 ? fresnel * ggx.unshadowed(outgoing, reflected) : 0,
                refracted.z < 0 ? (1 - fresnel) * ggx.unshadowed(outgoing, refracted) : 0};
  });
}

/// Pairs of albedos by direction and roughness, which is the square root of GGX's alpha.
struct AlbedoTable {
  static constexpr uint32_t columns = 96, rows = 32, size = columns * rows;

  Span<const Vec2> entries;
  uint32_t first = 0;

  /// From 0 to 1. Half of the columns follow the cosine, for the Fresnel term, and half follow masking, which sets in
  /// where the cosine falls below alpha. The root crowds them towards the horizon, where albedos are steep.
  SUNDOG_HD static float place_of(float cosine, float alpha) {
    return sqrtf(cosine * (1 + (1 + alpha) / (cosine + alpha)) / 2);
  }

  SUNDOG_HD Vec2 at(float cosine, float alpha) const {
    const float x = clamp(place_of(cosine, alpha), 0.0f, 0.99999f) * (columns - 1);
    const float y = clamp(sqrtf(alpha) * (rows - 1), 1.0f, rows - 1.0001f);  // row 0 is a mirror
    const uint32_t corner = first + static_cast<uint32_t>(y) * columns + static_cast<uint32_t>(x);
    const auto along_row = [&](uint32_t i) { return entries[i] + (entries[i + 1] - entries[i]) * (x - floorf(x)); };
    const Vec2 below = along_row(corner);
    return below + (along_row(corner + columns) - below) * (y - floorf(y));
  }
};

/// Where the tables start. Each kind of glass has two: for light that comes from outside, and from inside.
constexpr uint32_t mirror_table = 0, sheen_table = AlbedoTable::size, first_glass_table = 2 * AlbedoTable::size;

/// Anisotropy would need two more dimensions, so its albedo is integrated at each point, with so many normals.
constexpr int anisotropic_facets = 233;
/// The most by which that integral, and the sheen's table, fall short. They are raised by it, so that no light is made.
constexpr float facets_margin = 1.004f, sheen_margin = 1.015f;

}  // namespace sundog
