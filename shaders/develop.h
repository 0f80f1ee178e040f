// From the film's sums to colour and alpha. The arithmetic is in double, which a GPU rounds as the host does.
#pragma once

#include "shaders/film.h"
#include "shaders/generate.h"

namespace sundog {

/// Adaptive sampling decides for square tiles of this side.
constexpr uint32_t tile_side = 4;

SUNDOG_HD uint32_t tiles_along(uint32_t pixels) { return (pixels + tile_side - 1) / tile_side; }

SUNDOG_HD uint32_t tile_of(uint32_t pixel, uint32_t width) {
  return pixel / width / tile_side * tiles_along(width) + pixel % width / tile_side;
}

/// Of the pixel at place `order`, once the path numbers before `end_path` were rendered.
SUNDOG_HD uint32_t samples_taken(const FilmView& film, uint32_t width, uint32_t height, uint64_t end_path,
                                 uint32_t order, uint32_t images = 1) {
  if (!film.stops.empty()) {
    const int64_t stop = film.stops[tile_of(pixel_in_order(order, width, height), width)];
    if (stop != 0) return static_cast<uint32_t>(stop);
  }
  const uint32_t pixels = width * height * images;
  return static_cast<uint32_t>(end_path / pixels) + (order < end_path % pixels ? 1 : 0) - film.first_sample;
}

/// The share of the filter's weight that saw the background. Dividing by the weight that the samples really had, and
/// not by its mean, makes that exactly 0 or 1 wherever they all agree.
SUNDOG_HD double clear_share(const FilmView& film, uint32_t pixel, uint32_t samples) {
  const auto sum = [&](CoverageSum which) { return static_cast<double>(film.coverage_sum(pixel, which)); };
  const double positive = sum(CoverageSum::PositiveClear), negative = sum(CoverageSum::NegativeClear);
  const double weight = samples - 2 * sum(CoverageSum::NegativeSamples);
  // A few samples of a filter with negative lobes may weigh nothing together.
  const double share = weight > 0 ? (positive - negative) / weight : (positive + negative) / samples;
  return clamp(share / coverage_scale, 0.0, 1.0);
}

SUNDOG_HD double ground_sum(const FilmView& film, GroundLayer layer, uint32_t pixel, int channel) {
  const size_t index = film.image_sums * static_cast<size_t>(layer) + size_t{3} * pixel + channel;
  return fixed_point_sum(film.ground_coarse[index], film.ground_fine[index]);
}

/// The share of the floor's light that the scene blocks. Both sums come from the same samples, so their noise cancels
/// where nothing is in the way. Heitz, Hill and McGuire 2018.
SUNDOG_HD double ground_shadow(const FilmView& film, uint32_t pixel) {
  constexpr double rounding = 1e-6;  // of a coloured medium's weights, which are near 1 where it is empty
  double open = 0, reached = 0;
  SUNDOG_UNROLL
  for (int channel = 0; channel < 3; ++channel) {
    open += ground_sum(film, GroundLayer::Open, pixel, channel);
    reached += ground_sum(film, GroundLayer::Reached, pixel, channel);
  }
  return open > 0 && open - reached > rounding * open ? min((open - reached) / open, 1.0) : 0;
}

SUNDOG_HD double ground_tint(const FilmView& film, uint32_t pixel, int channel) {
  const double open = ground_sum(film, GroundLayer::Open, pixel, channel);
  return film.ground_fine.size > film.image_sums * ground_layers && open > 0
             ? clamp(ground_sum(film, GroundLayer::Tint, pixel, channel) / open, 0.0, 1.0)
             : 0;
}

/// The coverage is 1 if the film keeps none.
SUNDOG_HD Layer develop_pixel(const FilmView& film, uint32_t pixel, uint32_t samples) {
  if (samples == 0) return {};
  Rgb color = film_mean(film, pixel, samples);
  double unshadowed = 1;
  if (!film.ground_fine.empty()) {
    unshadowed -= ground_shadow(film, pixel);
    SUNDOG_UNROLL
    for (int channel = 0; channel < 3; ++channel) {
      const double backdrop = ground_sum(film, GroundLayer::Backdrop, pixel, channel) / samples;
      // Without a backdrop, the tint is that of a white floor.
      const double tinted = film.is_cut_out ? clear_share(film, pixel, samples) : backdrop;
      color.set(channel, static_cast<float>(color[channel] + backdrop * unshadowed +
                                            tinted * ground_tint(film, pixel, channel)));
    }
  }
  return {color, film.coverage.empty() ? 1 : static_cast<float>(1 - clear_share(film, pixel, samples) * unshadowed)};
}

}  // namespace sundog
