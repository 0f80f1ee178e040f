#include "app/output/straight_alpha.h"

#include "core/parallel.h"
#include "shaders/tone_map.h"

namespace sundog {
namespace {

/// Exposed radiance for each unit of alpha. Up to the first it is a lit surface's, and from the second a glow.
constexpr float brightest_surface = 8, dimmest_glow = 32;

}  // namespace

Rgba tone_map_straight(Rgba premultiplied, float exposure, ToneMap curve) {
  const Rgb color = premultiplied.color;
  const float alpha = max(premultiplied.alpha, 0.0f), peak = max_component(color) * exp2f(exposure);
  if (alpha >= 1 || peak <= 0) return {tone_map(color, exposure, curve), min(alpha, 1.0f)};
  const Rgb surface = alpha > 0 ? tone_map(color / alpha, exposure, curve) : gray(0);
  if (peak <= brightest_surface * alpha) return {surface, alpha};

  // A glow over black looks as it does in an opaque image.
  const Rgb glow = tone_map(color, exposure, curve);
  const float share = peak >= dimmest_glow * alpha
                          ? 1
                          : std::log2(peak / (brightest_surface * alpha)) / std::log2(dimmest_glow / brightest_surface);
  const Rgb over_black = mix(surface * alpha, glow, share);
  const float raised = max(alpha, max_component(over_black));
  return {raised > 0 ? saturate(over_black / raised) : gray(0), raised};
}

StraightImage tone_map_straight(const Image& image, std::span<const float> alpha, float exposure, ToneMap curve) {
  StraightImage result{{image.width, image.height}, std::vector<uint8_t>(alpha.size())};
  const auto map_pixel = [&](size_t i) {
    if (alpha[i] <= 0 && is_black(image.pixels[i])) return;
    const Rgba straight = tone_map_straight({image.pixels[i], alpha[i]}, exposure, curve);
    result.alpha[i] = to_bytes(gray(straight.alpha)).x;
    if (result.alpha[i] > 0) result.colors.pixels[i] = to_bytes(straight.color);
  };
  parallel_for(alpha.size(), map_pixel, 4096);
  return result;
}

}  // namespace sundog
