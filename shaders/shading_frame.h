// The frame that a BSDF works in: smooth normals, normal maps and bump maps, kept consistent with the geometry.
#pragma once

#include "shaders/surface.h"

namespace sundog {

SUNDOG_HD Vec3 along_surface(Vec3 v, Vec3 normal) { return madd(normal, -dot(v, normal), v); }

/// x follows the u direction, which orients anisotropic roughness.
SUNDOG_HD Frame tangent_frame(Vec3 normal, Vec3 du) {
  const Vec3 y = cross(normal, normalize_or(du, {}));
  if (dot(y, y) < 1e-6f) return frame_around(normal);
  const Vec3 unit = normalize(y);
  return {cross(unit, normal), unit, normal};
}

/// Red points along the tangent, or else u, and green along the bitangent or v, so mirrored coordinates work.
SUNDOG_HD Frame map_frame(const Surface& surface) {
  const bool has_tangent = !(surface.tangent == Vec3{});
  Frame frame = tangent_frame(surface.smooth_normal, has_tangent ? surface.tangent : surface.du);
  if (dot(frame.y, has_tangent ? surface.bitangent : surface.dv) < 0) frame.y = -frame.y;
  return frame;
}

SUNDOG_HD Vec3 decoded_normal(Rgb texel, float scale, const Surface& surface) {
  const Vec3 local = madd(texel, 2.0f, splat(-1.0f)) * Vec3{scale, scale, 1};
  return normalize_or(map_frame(surface).to_world(local), surface.smooth_normal);
}

SUNDOG_HD Vec3 normal_mapped(const TextureView& texture, const Surface& surface, float scale = 1) {
  return decoded_normal(texture_color(texture, texture.mapping.uses_second_uv ? surface.second_uv : surface.uv), scale,
                        surface);
}

/// Blinn 1978, with slopes measured across one texel of the first texture in the chain.
SUNDOG_HD Vec3 bump_mapped(Textures textures, uint32_t index, const Surface& surface) {
  textures = textures.exact();  // a slope is a difference of nearby values
  const TextureView& texture = textures[index];
  const Vec2 step{1 / (static_cast<float>(texture.image.width) * max(fabsf(texture.mapping.uv_scale.x), 1e-6f)),
                  1 / (static_cast<float>(texture.image.height) * max(fabsf(texture.mapping.uv_scale.y), 1e-6f))};
  const auto height = [&](float u, float v) {
    const Vec2 uv = surface.uv + Vec2{u * step.x, v * step.y};
    return average(texture_value(textures, index, uv, uv));
  };
  const float base = height(-0.5f, -0.5f);
  const Vec3 normal = surface.smooth_normal;
  const Vec3 du = madd(normal, (height(0.5f, -0.5f) - base) / step.x, along_surface(surface.du, normal));
  const Vec3 dv = madd(normal, (height(-0.5f, 0.5f) - base) / step.y, along_surface(surface.dv, normal));
  const Vec3 bumped = normalize_or(cross(du, dv), normal);
  return dot(bumped, normal) < 0 ? -bumped : bumped;
}

SUNDOG_HD Vec3 bump_mapped(const TextureView& texture, const Surface& surface) {
  return bump_mapped({&texture, 1}, 0, surface);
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

/// Turned to the side of the geometry that `outgoing` is on.
SUNDOG_HD Vec3 facing_normal(Vec3 normal, const Surface& surface, Vec3 outgoing, bool reflects) {
  const float side = dot(outgoing, surface.normal) < 0 ? -1.0f : 1.0f;
  return reflects ? keep_reflection_above(normal * side, surface.normal * side, outgoing) : normal * side;
}

/// Along which a principled material's highlights are stretched.
SUNDOG_HD Vec3 anisotropy_direction(const Principled& material, Textures textures, const Surface& surface) {
  Vec3 mapped{1, 0, 0};
  if (material.anisotropy_map != no_index)
    mapped = madd(texture_value(textures, material.anisotropy_map, surface.uv, surface.second_uv), 2.0f, splat(-1.0f));
  const Vec2 turn = circle_point(fraction(madd(material.anisotropy_rotation, inverse_pi / 2, 0.5f)));
  return map_frame(surface).to_world({mapped.x * turn.x - mapped.y * turn.y, mapped.x * turn.y + mapped.y * turn.x, 0});
}

/// z is on the side of the geometry that `outgoing` is on.
template <ShadingTier Kind = ShadingTier::Layered>
SUNDOG_HD Frame shading_frame(const Material& material, Textures textures, const Surface& surface, Vec3 outgoing) {
  Vec3 normal = surface.smooth_normal;
  if (material.normal_map != no_index) {
    normal = decoded_normal(texture_value(textures, material.normal_map, surface.uv, surface.second_uv),
                            material.normal_scale, surface);
  } else if (material.bump_map != no_index) {
    normal = bump_mapped(textures, material.bump_map, surface);
  }
  const bool reflects = material.kind != MaterialKind::Diffuse && material.kind != MaterialKind::DiffuseTransmission;
  const bool is_brushed =
      Kind == ShadingTier::Layered && material.kind == MaterialKind::Principled && material.principled.anisotropy > 0;
  return tangent_frame(facing_normal(normal, surface, outgoing, reflects),
                       is_brushed ? anisotropy_direction(material.principled, textures, surface) : surface.du);
}

/// A clear coat fills in the bumps of its base, and may have its own.
SUNDOG_HD Vec3 coat_normal(const Principled& material, Textures textures, const Surface& surface, Vec3 outgoing) {
  const uint32_t map = material.clearcoat_normal_map;
  return facing_normal(
      map == no_index ? surface.smooth_normal : normal_mapped(textures[map], surface, material.clearcoat_normal_scale),
      surface, outgoing, true);
}

}  // namespace sundog
