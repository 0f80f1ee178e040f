// The frame that a BSDF works in: smooth normals, normal maps and bump maps, kept consistent with the geometry.
#pragma once

#include "scene/surface.h"

namespace sundog {

SUNDOG_HD Vec3 along_surface(Vec3 v, Vec3 normal) { return madd(normal, -dot(v, normal), v); }

/// x follows the u direction, which orients anisotropic roughness.
SUNDOG_HD Frame tangent_frame(Vec3 normal, Vec3 du) {
  const Vec3 y = cross(normal, normalize_or(du, {}));
  if (dot(y, y) < 1e-6f) return frame_around(normal);
  const Vec3 unit = normalize(y);
  return {cross(unit, normal), unit, normal};
}

/// Red points along u and green along v, so mirrored texture coordinates work.
SUNDOG_HD Vec3 normal_mapped(const TextureView& texture, const Surface& surface) {
  const Frame frame = tangent_frame(surface.smooth_normal, surface.du);
  Vec3 local = madd(texture_color(texture, surface.uv), 2.0f, splat(-1.0f));
  if (dot(frame.y, surface.dv) < 0) local.y = -local.y;
  return normalize_or(frame.to_world(local), surface.smooth_normal);
}

/// Blinn 1978, with slopes measured across one texel.
SUNDOG_HD Vec3 bump_mapped(const TextureView& texture, const Surface& surface) {
  const Vec2 step{1 / (static_cast<float>(texture.image.width) * max(fabsf(texture.mapping.uv_scale.x), 1e-6f)),
                  1 / (static_cast<float>(texture.image.height) * max(fabsf(texture.mapping.uv_scale.y), 1e-6f))};
  const auto height = [&](float u, float v) {
    return average(texture_color(texture, surface.uv + Vec2{u * step.x, v * step.y}));
  };
  const float base = height(-0.5f, -0.5f);
  const Vec3 normal = surface.smooth_normal;
  const Vec3 du = madd(normal, (height(0.5f, -0.5f) - base) / step.x, along_surface(surface.du, normal));
  const Vec3 dv = madd(normal, (height(-0.5f, 0.5f) - base) / step.y, along_surface(surface.dv, normal));
  const Vec3 bumped = normalize_or(cross(du, dv), normal);
  return dot(bumped, normal) < 0 ? -bumped : bumped;
}

/// Bends the normal just enough that the mirror direction clears the true surface, which would otherwise leave black
/// fringes. Keller et al. 2017, "The Iray Light Transport Simulation and Rendering System".
SUNDOG_HD Vec3 keep_reflection_above(Vec3 normal, Vec3 geometric, Vec3 outgoing) {
  const Vec3 mirror = reflect(outgoing, normal);
  const float least = min(0.9f * dot(outgoing, geometric), 0.01f);
  if (dot(mirror, geometric) >= least && dot(outgoing, normal) > 0) return normal;
  const Vec3 lifted = madd(geometric, least, normalize_or(along_surface(mirror, geometric), geometric));
  return normalize_or(outgoing + normalize(lifted), geometric);
}

/// z is on the side of the geometry that `outgoing` is on.
SUNDOG_HD Frame shading_frame(const Material& material, Textures textures, const Surface& surface, Vec3 outgoing) {
  Vec3 normal = surface.smooth_normal, geometric = surface.normal;
  if (material.normal_map != no_index) {
    normal = normal_mapped(textures[material.normal_map], surface);
  } else if (material.bump_map != no_index) {
    normal = bump_mapped(textures[material.bump_map], surface);
  }
  if (dot(outgoing, geometric) < 0) {
    normal = -normal;
    geometric = -geometric;
  }
  const bool reflects = material.kind != MaterialKind::Diffuse && material.kind != MaterialKind::DiffuseTransmission;
  return tangent_frame(reflects ? keep_reflection_above(normal, geometric, outgoing) : normal, surface.du);
}

}  // namespace sundog
