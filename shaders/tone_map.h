// From scene-linear radiance to sRGB code values.
#pragma once

#include "core/color.h"
#include "scene/settings.h"
#include "scene/view_table.h"

namespace sundog {

SUNDOG_HD Rgb apply_rows(Rgb red, Rgb green, Rgb blue, Rgb color) {
  return {dot(red, color), dot(green, color), dot(blue, color)};
}

/// Sobotka's AgX, with the sigmoid as fitted by Wrensch 2023, "Minimal AgX Implementation". Gives code values.
SUNDOG_HD Rgb agx(Rgb color) {
  const auto curve = [](float value) {
    const float x = clamp((log2f(max(value, 1e-10f)) + 12.47393f) / 16.5f, 0.0f, 1.0f);
    return (((((15.5f * x - 40.14f) * x + 31.96f) * x - 6.868f) * x + 0.4298f) * x + 0.1191f) * x - 0.00232f;
  };
  const Rgb inset = apply_rows({0.842479f, 0.078434f, 0.079224f}, {0.042328f, 0.878469f, 0.079166f},
                               {0.042376f, 0.078434f, 0.879143f}, color);
  return apply_rows({1.196879f, -0.098021f, -0.099030f}, {-0.052897f, 1.151903f, -0.098961f},
                    {-0.052972f, -0.098043f, 1.151074f}, {curve(inset.x), curve(inset.y), curve(inset.z)});
}

/// Hill's fit of the ACES 1.0 reference rendering and sRGB output transforms. Gives linear display values.
SUNDOG_HD Rgb aces(Rgb color) {
  const auto curve = [](float x) {
    return (x * (x + 0.0245786f) - 0.000090537f) / (x * (0.983729f * x + 0.432951f) + 0.238081f);
  };
  const Rgb wide =
      apply_rows({0.59719f, 0.35458f, 0.04823f}, {0.07600f, 0.90834f, 0.01566f}, {0.02840f, 0.13383f, 0.83777f}, color);
  return apply_rows({1.60475f, -0.53108f, -0.07367f}, {-0.10208f, 1.10813f, -0.00605f},
                    {-0.00327f, -0.07276f, 1.07602f}, {curve(wide.x), curve(wide.y), curve(wide.z)});
}

/// Khronos PBR Neutral. Gives linear display values.
SUNDOG_HD Rgb pbr_neutral(Rgb color) {
  constexpr float fresnel = 0.04f, knee = 0.8f - fresnel, desaturation = 0.15f;
  const float least = min_component(color);
  color = color - splat(least < 2 * fresnel ? least - least * least / (4 * fresnel) : fresnel);
  const float peak = max_component(color);
  if (peak <= knee) return color;
  const float compressed = 1 - square(1 - knee) / (peak + 1 - 2 * knee);
  return mix(splat(compressed), color * (compressed / peak), 1 / (desaturation * (peak - compressed) + 1));
}

/// Code values from 0 to 1.
SUNDOG_HD Rgb tone_map(Rgb radiance, float exposure, ToneMap curve) {
  const Rgb color = min(max(radiance * exp2f(exposure), splat(0.0f)), splat(1e12f));
  switch (curve) {
    case ToneMap::Agx: return saturate(agx(color));
    case ToneMap::Aces: return linear_to_srgb(saturate(aces(color)));
    case ToneMap::Neutral: return linear_to_srgb(saturate(pbr_neutral(color)));
    case ToneMap::None: return saturate(color);
    case ToneMap::Srgb: break;
  }
  return linear_to_srgb(saturate(color));
}

SUNDOG_HD Vector3<uint8_t> to_bytes(Rgb code) { return madd(code, 255.0f, splat(0.5f)).as<uint8_t>(); }

/// Divides by alpha before the tone map, so that an edge has the colour of its surface.
template <class Map>
SUNDOG_HD Rgba tone_map_surface(Rgba premultiplied, const Map& map) {
  const float alpha = clamp(premultiplied.alpha, 0.0f, 1.0f);
  return {alpha > 0 ? map(premultiplied.color / alpha) : splat(0.0f), alpha};
}

/// Straight alpha cannot hold light that covers nothing, so alpha rises until the pixel looks over black as it would in
/// an opaque image.
template <class Map>
SUNDOG_HD Rgba tone_map_fire(Rgba premultiplied, const Map& map) {
  const Rgb over_black = map(premultiplied.color);
  const float alpha = clamp(premultiplied.alpha, max_component(over_black), 1.0f);
  return {alpha > 0 ? saturate(over_black / alpha) : splat(0.0f), alpha};
}

/// A linear image, and how it is to be shown.
struct DisplaySource {
  Span<const Rgb> means;
  uint32_t width = 0, height = 0;
  float exposure = 0;
  ToneMap curve = ToneMap::Agx;
  Span<const float> alpha;  ///< Empty unless the means are premultiplied by it.
  bool has_fire = false;
  Span<const Rgb> backdrop;  ///< May be empty. It is stretched behind each image.
  uint32_t backdrop_width = 1;
  ViewTable view;  ///< Unless it is empty, it takes the curve's place.

  SUNDOG_HD Rgb behind(size_t pixel) const {
    const size_t x = pixel % width, y = pixel / width % height, rows = backdrop.size / backdrop_width;
    return backdrop[y * rows / height * backdrop_width + x * backdrop_width / width];
  }

  SUNDOG_HD Rgb linear(size_t pixel) const {
    return backdrop.empty() ? means[pixel] : madd(behind(pixel), 1 - alpha[pixel], means[pixel]);
  }

  /// Code values, and a straight alpha.
  SUNDOG_HD Rgba code(size_t pixel) const {
    const auto map = [this](Rgb radiance) {
      return view.codes.empty() ? tone_map(radiance, exposure, curve) : view.at(radiance * exp2f(exposure));
    };
    if (alpha.empty()) return {map(means[pixel]), 1};
    const Rgba given{means[pixel], alpha[pixel]};
    const Rgba own = has_fire ? tone_map_fire(given, map) : tone_map_surface(given, map);
    if (backdrop.empty() || own.alpha == 1) return own;
    return {linear_to_srgb(saturate(mix(behind(pixel), srgb_to_linear(own.color), own.alpha))), 1};
  }

  /// Red in the low byte. What is wholly clear is black.
  SUNDOG_HD uint32_t rgba(size_t pixel) const {
    const Rgba value = code(pixel);
    const Vector3<uint32_t> bytes = to_bytes(value.color).as<uint32_t>();
    const uint32_t opacity = to_bytes(splat(value.alpha)).x;
    return opacity == 0 ? 0 : bytes.x | bytes.y << 8 | bytes.z << 16 | opacity << 24;
  }
};

}  // namespace sundog
