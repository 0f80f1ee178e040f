// How far a tile's pixels still are from their true values, judged by two halves of their samples.
// Dammertz, Hanika, Keller and Lensch 2010.
#pragma once

#include "shaders/develop.h"

namespace sundog {

/// FilmView::half is in these units, and takes brighter means as `brightest_noise_level`, so 2^24 samples fit.
constexpr double half_scale = 0x1p23;
constexpr float brightest_noise_level = 0x1p14f;
/// In darker pixels the error is relative to this, or nothing black would ever stop.
constexpr float darkest_noise_level = 0.05f;

/// Rounds go to the two halves in turn, so taking the film's sum less the kept half gives the half that the last round
/// went to, and the kernels that add light need know nothing of either. Call once for each tile after each round.
/// Returns the mean square of the pixels' relative errors.
SUNDOG_HD float estimate_tile_error(const RenderView& view, uint32_t tile) {
  const NoiseView& noise = view.noise;
  const uint32_t left = tile % tiles_along(view.width) * tile_side, top = tile / tiles_along(view.width) * tile_side;
  const uint32_t columns = min(tile_side, view.width - left), count = columns * min(tile_side, view.height - top);
  const double latest = noise.latest_half_samples, other = noise.samples - latest;
  float total = 0;
  SUNDOG_NO_UNROLL
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t pixel = (top + i / columns) * view.width + left + i % columns;
    const Layer value = develop_pixel(view.film, pixel, noise.samples);
    const Rgb color = min(max(value.color * noise.gain, splat(-brightest_noise_level)), splat(brightest_noise_level));
    const auto variance = [&](int channel, float mean) {
      int64_t& half = view.film.half[size_t{4} * pixel + channel];
      const auto sum = static_cast<int64_t>(mean * half_scale * noise.samples);
      half = static_cast<int64_t>(static_cast<uint64_t>(sum) - static_cast<uint64_t>(half));
      const double excess = static_cast<double>(half) / (half_scale * latest) - mean;
      return other > 0 ? static_cast<float>(excess * excess * latest / other) : 0;
    };
    const Rgb variances{variance(0, color.x), variance(1, color.y), variance(2, color.z)};
    total +=
        max(average(variances) / max(average(color * color), square(darkest_noise_level)), variance(3, value.coverage));
  }
  return total / static_cast<float>(count);
}

}  // namespace sundog
