// What a path remembers beyond its 64 bytes. Only scenes and settings that need it give the queues room for it.
#pragma once

#include "core/spectrum.h"
#include "scene/passes.h"

namespace sundog {

/// The materials of the solids that a path is in, plus 1, with the innermost in the low bits. A fifth pushes out the
/// outermost.
struct Interior {
  static constexpr uint32_t max_materials = 0xffff;
  uint64_t bits = 0;

  SUNDOG_HD bool empty() const { return bits == 0; }
  SUNDOG_HD uint32_t innermost() const { return static_cast<uint32_t>(bits & max_materials) - 1; }
  SUNDOG_HD Interior outer() const { return {bits >> 16}; }

  SUNDOG_HD Interior crossed(uint32_t material, bool enters) const {
    if (enters) return {bits << 16 | (material + 1)};
    SUNDOG_NO_UNROLL
    for (int shift = 0; shift < 64; shift += 16) {
      const uint64_t inner = (uint64_t{1} << shift) - 1;
      if (Interior{bits >> shift}.innermost() == material) return {(bits >> 16 & ~inner) | (bits & inner)};
    }
    return *this;
  }
};

/// How light gets to the camera, which decides its pass.
struct Route {
  /// Of each channel in ten bits: the share that the first vertex scattered diffusely.
  uint32_t diffuse_shares = 0;
  Pass pass = Pass::Emission;       ///< Of the rest.
  uint8_t group = 0;                ///< Of the light.
  bool sees_background = true;      ///< The path has only crossed thin glass.
  bool follows_shadow_ray = false;  ///< It has only crossed glass since a vertex that aimed at the lights.

  SUNDOG_HD bool is_scattered() const { return pass >= Pass::DiffuseDirect; }
  SUNDOG_HD bool is_indirect() const {
    return (static_cast<int>(pass) - static_cast<int>(Pass::DiffuseDirect)) % 2 == 1;
  }

  SUNDOG_HD Spectrum diffuse_share() const {
    return Spectrum::from_channels(
        [this](int channel) { return static_cast<float>(diffuse_shares >> 10 * channel & 1023) * (1.0f / 1023); });
  }

  /// After a vertex that scatters `value`. What of that is not diffuse would count as the pass `direct`.
  SUNDOG_HD void scatter(Pass direct, Spectrum value, Spectrum diffuse) {
    if (is_scattered()) {
      if (!is_indirect()) pass = static_cast<Pass>(static_cast<int>(pass) + 1);
      return;
    }
    pass = direct;
    const Spectrum share = saturate(diffuse / max(value, 1e-36f));
    SUNDOG_UNROLL
    for (int channel = 0; channel < 3; ++channel)
      diffuse_shares |= static_cast<uint32_t>(madd(share[channel], 1023.0f, 0.5f)) << 10 * channel;
  }

  SUNDOG_HD Route from(uint8_t light_group) const {
    Route route = *this;
    route.group = light_group;
    return route;
  }
};

struct alignas(16) ShadowNotes {
  Interior interior;
  Route route;
};

struct PathNotes : ShadowNotes {
  /// How far the ray's start is from the last vertex that aimed at the lights, if there are only panes between them.
  /// In a walk it is the surface's clearance.
  float behind = 0;
  /// Another solid whose surface lies where the ray's hit does: twice its material, plus 1 on the way in.
  uint32_t second_crossing = no_index;
  uint32_t walk_material = no_index;  ///< While the path is under a surface.
  uint32_t walk_color : 31 = 0;       ///< Packed like a vertex's.
  uint32_t walks_inside : 1 = 0;      ///< Otherwise it has come in by the surface's back.

  SUNDOG_HD bool walks() const { return walk_material != no_index; }
};

/// For light from infinitely far away.
SUNDOG_HD Route escaping(Route route) {
  if (!route.is_scattered()) route.pass = Pass::Background;
  return route;
}

}  // namespace sundog
