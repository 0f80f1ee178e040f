// The small records that the scene description and the kernels' view have in common.
#pragma once

#include "materials/texture.h"

namespace sundog {

/// What becomes of the ramp between a spot's two cosines: pbrt's smoothstep, or KHR_lights_punctual's square.
enum class SpotFade : uint8_t { Smooth, Squared };

struct Emission {
  Textured<Rgb> radiance = constant(gray(0));
  bool is_two_sided = false;
  uint32_t spectrum = no_index;  ///< Among the scene's.

  bool operator==(const Emission&) const = default;
};

/// The media on the two sides of a surface. Where they are the same, a ray that crosses keeps its own.
struct MediumPair {
  uint32_t inside = no_index, outside = no_index;

  SUNDOG_HD uint32_t after_crossing(uint32_t current, bool goes_outside) const {
    return inside == outside ? current : goes_outside ? outside : inside;
  }
};

/// What a shape looks like.
struct Appearance {
  uint32_t material = 0;
  Emission emission;
  Textured<float> alpha = constant(1.0f);  ///< The chance that a ray meets the surface.
  MediumPair media;
  /// A medium inside a closed shape that adds to any others there. Unlike `media`, it needs no help from the path.
  uint32_t fill = no_index;
  float alpha_cutoff = 0;  ///< If not 0, the surface is there wherever alpha reaches this, and nowhere else.
  /// The share of a point or parallel light that passes straight through. For a bulb or a painted sky, which would
  /// otherwise hide such a light for good.
  Textured<float> clarity = constant(0.0f);
  bool is_blended =
      false;  ///< It is drawn over an opaque surface in the same place, as a cut-out is, even at an alpha of 1.

  SUNDOG_HD bool emits() const { return !is_black(emission.radiance.value); }
  /// As in pbrt, an emitter with a constant alpha of 0 shines in full although no ray meets it.
  SUNDOG_HD bool is_invisible() const { return alpha.value == 0 && alpha.texture == no_index; }
  SUNDOG_HD bool is_cut_out() const { return alpha.value < 1 || alpha.texture != no_index; }
  SUNDOG_HD float coverage(Textures textures, Vec2 uv, Vec2 second_uv, float vertex_alpha) const {
    const float value = value_at(alpha, textures, uv, second_uv) * vertex_alpha;
    return alpha_cutoff > 0 ? (value >= alpha_cutoff ? 1.0f : 0.0f) : clamp(value, 0.0f, 1.0f);
  }
};

}  // namespace sundog
