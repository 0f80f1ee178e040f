// Adding light to the film, and reading it back.
#pragma once

#include "shaders/path.h"

namespace sundog {

/// Contributions saturate here. A pixel can then take 2^23 of the largest, or 2^27 of any below `fine_limit`.
constexpr float max_contribution = 0x1p40f;
constexpr float fine_limit = 16, fine_scale = 0x1p32f;
/// A sample that sees only the background adds this. It is coarse enough to hide the rounding of the sample's weight.
constexpr float coverage_scale = 0x1p16f;

/// A colour with its coverage multiplied in.
struct Layer {
  Rgb color{};
  float coverage = 0;
};

/// For the checked build. Only a filter with negative lobes makes light negative.
SUNDOG_HD void check_light(const RenderView& view, Rgb light) {
  if constexpr (is_checked_build) {
    check(is_finite(light), Check::NotFinite);
    check(min_component(light) >= 0 || view.has_negative_filter, Check::Negative, float_bits(min_component(light)));
  }
}

/// `first` is the place of the pixel's red.
SUNDOG_HD void add_to_sums(Span<int64_t> fine, Span<int64_t> coarse, size_t first, Rgb light) {
  SUNDOG_UNROLL
  for (int channel = 0; channel < 3; ++channel) {
    const float value = light[channel], whole = fabsf(value) < fine_limit ? 0 : truncf(value);
    if (whole != 0) atomic_add(coarse[first + channel], round_to_int64(whole));
    atomic_add(fine[first + channel], round_to_int64((value - whole) * fine_scale));
  }
}

/// The light goes to its group, and to one or two of the light passes.
SUNDOG_HD void add_to_layers(const FilmView& film, uint32_t pixel, Route route, Rgb light, Rgb diffuse) {
  const Pass diffuse_pass = route.is_indirect() ? Pass::DiffuseIndirect : Pass::DiffuseDirect;
  SUNDOG_NO_UNROLL
  for (int part = 0; part < 3; ++part) {
    const Pass pass = part == 0 ? diffuse_pass : route.pass;
    const Rgb value = part == 0 ? diffuse : part == 1 ? light - diffuse : light;
    if (is_black(value) || (part < 2 ? !film.layers.has(pass) : film.layers.groups == 0)) continue;
    const uint32_t layer = part < 2 ? film.layers.layer_of(pass) : film.layers.layer_of_group(route.group);
    add_to_sums(film.layer_fine, film.layer_coarse, layer * film.image_sums + size_t{3} * pixel, value);
  }
}

/// Light that comes straight to the camera has the colour that it was given, so its spectrum would only add noise.
SUNDOG_HD bool skips_spectrum(const RenderView& view, const PathState& path) {
  const Wavelengths& wavelengths = view.scene.exposure.wavelengths;
  return wavelengths.are_in_use() && wavelengths.curves.empty() && !view.scene.has_media() &&
         path.history.key.depth == 0 && is_gray(to_rgb(path.throughput.value));
}

/// `bounces` is how often the light was scattered. With `is_rgb`, its channels are no wavelengths.
SUNDOG_HD void add_light(const RenderView& view, const Payload& arriving, uint32_t bounces, Route route = {},
                         bool is_rgb = false) {
  check_light(view, to_rgb(arriving.value));
  if (is_black(arriving.value)) return;
  const auto color = [&](Spectrum value) {
    return is_rgb ? to_rgb(value) : view.scene.exposure.wavelengths.color(value);
  };
  const Rgb light = color(arriving.value);
  if (!is_finite(light)) {
    atomic_add(*view.film.nonfinite, 1);
    return;
  }
  if (view.training.paths > 0)
    return atomic_add(view.training.slots[arriving.pixel],
                      round_to_int64(min(average(arriving.value), 0x1p26f) * fine_scale));
  const float peak = max_component(abs(light)),
              limit = bounces >= view.least_clamped_bounces ? min(view.clamp, max_contribution) : max_contribution;
  const float kept = peak > limit ? limit / peak : 1;
  add_to_sums(view.film.fine, view.film.coarse, size_t{3} * arriving.pixel, light * kept);
  if (view.film.layers.count() > 0 && arriving.pixel < view.film_pixels())
    add_to_layers(view.film, arriving.pixel, route, light * kept, color(arriving.value * route.diffuse_share()) * kept);
}

SUNDOG_HD uint32_t ground_pixel(const RenderView& view, GroundLayer layer, uint32_t pixel) {
  return pixel + (static_cast<uint32_t>(layer) + 1) * view.film_pixels();
}

/// `clear` is a sample's filter weight times the share of the background that it sees; a zero too has
/// the weight's sign. Every sample comes here with its first ray.
SUNDOG_HD void add_coverage(const RenderView& view, uint32_t pixel, float clear, bool is_first = true) {
  if (view.film.coverage.empty()) return;
  const bool is_negative = float_bits(clear) >> 31 != 0;
  if (is_negative && is_first) atomic_add(view.film.coverage_sum(pixel, CoverageSum::NegativeSamples), 1);
  if (clear == 0 || !is_finite(clear)) return;
  atomic_add(view.film.coverage_sum(pixel, is_negative ? CoverageSum::NegativeClear : CoverageSum::PositiveClear),
             round_to_int64(fabsf(clear) * (coverage_scale / view.filter_gain)));
}

SUNDOG_HD double fixed_point_sum(int64_t coarse, int64_t fine) {
  return static_cast<double>(coarse) + static_cast<double>(fine) / fine_scale;
}

SUNDOG_HD Rgb film_mean(const FilmView& film, uint32_t pixel, uint32_t samples) {
  const auto mean = [&](int channel) {
    const size_t index = size_t{3} * pixel + channel;
    const double total = fixed_point_sum(film.coarse[index], film.fine[index]);
    return samples == 0 ? 0 : static_cast<float>(total / samples);
  };
  return {mean(0), mean(1), mean(2)};
}

}  // namespace sundog
