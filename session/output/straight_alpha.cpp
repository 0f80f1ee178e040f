#include "session/output/straight_alpha.h"

#include "core/parallel.h"
#include "shaders/tone_map.h"

namespace sundog {

Rgba tone_map_surface(Rgba premultiplied, float exposure, ToneMap curve) {
  const float alpha = clamp(premultiplied.alpha, 0.0f, 1.0f);
  return {alpha > 0 ? tone_map(premultiplied.color / alpha, exposure, curve) : gray(0), alpha};
}

Rgba tone_map_fire(Rgba premultiplied, float exposure, ToneMap curve) {
  const Rgb over_black = tone_map(premultiplied.color, exposure, curve);
  const float alpha = clamp(premultiplied.alpha, max_component(over_black), 1.0f);
  return {alpha > 0 ? saturate(over_black / alpha) : gray(0), alpha};
}

StraightImage tone_map_straight(const Image& image, std::span<const float> alpha, const RenderSettings& settings,
                                bool has_fire) {
  const auto map = has_fire ? tone_map_fire : tone_map_surface;
  StraightImage result{{image.width, image.height}, std::vector<uint8_t>(alpha.size())};
  const auto map_pixel = [&](size_t i) {
    if (alpha[i] <= 0 && is_black(image.pixels[i])) return;
    const Rgba straight = map({image.pixels[i], alpha[i]}, settings.exposure, settings.display_curve());
    result.alpha[i] = to_bytes(gray(straight.alpha)).x;
    if (result.alpha[i] > 0) result.colors.pixels[i] = to_bytes(straight.color);
  };
  parallel_for(alpha.size(), map_pixel, 4096);
  return result;
}

DisplayImage tone_map(const Image& image, float exposure, ToneMap curve) {
  DisplayImage display(image.width, image.height);
  const auto map_pixel = [&](size_t i) { display.pixels[i] = to_bytes(tone_map(image.pixels[i], exposure, curve)); };
  parallel_for(image.pixels.size(), map_pixel, 4096);
  return display;
}

}  // namespace sundog
