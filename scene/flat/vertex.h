// A vertex's shading attributes in one 16-byte load.
#pragma once

#include "core/color.h"

namespace sundog {

struct alignas(16) Vertex {
  Vec2 uv;
  uint32_t normal;  ///< Octahedral (Cigolle et al. 2014), 16 bits an axis; 0 stands for the zero vector.
  uint32_t color;   ///< The square roots of RGB, 10 bits each.
};

/// What only some meshes have.
struct alignas(16) VertexExtra {
  Vec2 second_uv;
  uint32_t tangent;  ///< Packed like a normal.
  float alpha;       ///< Its sign is the bitangent's.
};

/// The texture coordinates of a mesh without any, as in pbrt.
SUNDOG_HD Vec2 default_uv(int corner) { return {corner > 0 ? 1.0f : 0.0f, corner > 1 ? 1.0f : 0.0f}; }

inline Vec2 usable_uv(Vec2 uv) { return is_finite(uv.x + uv.y) ? uv : Vec2{}; }

/// Folds the octahedron's lower half over its upper half, or back.
SUNDOG_HD Vec2 fold_octahedron(Vec2 p) { return {copysignf(1 - fabsf(p.y), p.x), copysignf(1 - fabsf(p.x), p.y)}; }

inline uint32_t pack_normal(Vec3 normal) {
  const float size = sum(abs(normal));
  if (!(size > 0 && is_finite(size))) return 0;
  const Vec2 flat{normal.x / size, normal.y / size}, p = normal.z < 0 ? fold_octahedron(flat) : flat;
  const auto code = [](float value) { return static_cast<uint32_t>(std::lrint(value * 32767) + 32768); };
  return code(p.x) | code(p.y) << 16;
}

SUNDOG_HD Vec3 unpack_normal(uint32_t packed) {
  if (packed == 0) return {};
  const auto value = [](uint32_t code) { return (static_cast<float>(code) - 32768) * (1.0f / 32767); };
  const Vec2 flat{value(packed & 0xffff), value(packed >> 16)};
  const float z = 1 - fabsf(flat.x) - fabsf(flat.y);
  const Vec2 p = z < 0 ? fold_octahedron(flat) : flat;
  return normalize(Vec3{p.x, p.y, z});
}

SUNDOG_HD uint32_t pack_color(Rgb color) {
  const auto code = [](float value) {
    return static_cast<uint32_t>(round_to_int64(sqrtf(clamp(value, 0.0f, 1.0f)) * 1023));
  };
  return code(color.x) | code(color.y) << 10 | code(color.z) << 20;
}

SUNDOG_HD Rgb unpack_color(uint32_t packed) {
  const Rgb roots = Vector3<uint32_t>{packed & 1023, packed >> 10 & 1023, packed >> 20}.as<float>() * (1.0f / 1023);
  return roots * roots;
}

}  // namespace sundog
