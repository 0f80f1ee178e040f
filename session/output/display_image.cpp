#include "session/output/display_image.h"

#include "core/parallel.h"
#include "renderer/device_frames.h"
#include "session/output/metadata.h"

namespace sundog {
namespace {

constexpr size_t pixel_grain = 4096;

DisplaySource source_of(const Rendering& rendering) {
  const Image& image = rendering.image;
  const std::span<const Rgb> backdrop = rendering.settings.background.pixels();
  const auto& table = rendering.settings.color_view.table;
  return display_source({image.pixels.data(), image.pixels.size()}, image.width, image.height,
                        {rendering.alpha.data(), rendering.alpha.size()}, {backdrop.data(), backdrop.size()},
                        table ? Span<const Rgb>{table->data(), table->size()} : Span<const Rgb>{}, rendering.settings,
                        describes_fire(rendering.metadata));
}

}  // namespace

StraightImage tone_map(const Rendering& rendering, bool keeps_alpha) {
  DisplaySource source = source_of(rendering);
  if (source.backdrop.empty()) source.alpha = {rendering.alpha.data(), keeps_alpha ? rendering.alpha.size() : 0};
  StraightImage result{{rendering.image.width, rendering.image.height},
                       std::vector<uint8_t>(source.backdrop.empty() ? source.alpha.size : 0)};
  const auto map_pixel = [&](size_t i) {
    if (!result.alpha.empty() && source.alpha[i] <= 0 && is_black(source.means[i])) return;
    const uint32_t bytes = source.rgba(i);
    result.colors.pixels[i] = Vector3<uint32_t>{bytes, bytes >> 8, bytes >> 16}.as<uint8_t>();
    if (!result.alpha.empty()) result.alpha[i] = bytes >> 24;
  };
  parallel_for(source.means.size, map_pixel, pixel_grain);
  return result;
}

DisplayImage tone_map(const Image& image, float exposure, ToneMap curve) {
  DisplayImage display(image.width, image.height);
  const auto map_pixel = [&](size_t i) { display.pixels[i] = to_bytes(tone_map(image.pixels[i], exposure, curve)); };
  parallel_for(image.pixels.size(), map_pixel, pixel_grain);
  return display;
}

Image over_backdrop(const Rendering& rendering) {
  const DisplaySource source = source_of(rendering);
  Image image(rendering.image.width, rendering.image.height);
  parallel_for(image.pixels.size(), [&](size_t i) { image.pixels[i] = source.linear(i); }, pixel_grain);
  return image;
}

}  // namespace sundog
