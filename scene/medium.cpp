#include "scene/medium.h"

#include <algorithm>

#include "core/spectral_curve.h"

namespace sundog {
namespace {

/// Colours over `range`, with brightness(share of the range) as opacity.
template <class Brightness>
TransferFunction blackbody_ramp(ValueRange range, ValueRange kelvin, Brightness brightness) {
  constexpr int pieces = 32;
  TransferFunction function{.is_relative = true};
  for (int i = 0; i <= pieces; ++i) {
    const float share = static_cast<float>(i) / pieces;
    function.points.push_back({share, blackbody_to_rgb(kelvin.at(share)), brightness(share)});
  }
  return function.over(range);
}

}  // namespace

Boxd Medium::grid_bounds() const {
  Boxd box = transformed(grid->bounds(), grid_to_world());
  if (fire.burns()) box.grow(transformed(fire.glow().grid->bounds(), to_world * fire.glow().grid->grid_to_world()));
  return box;
}

ValueRange Medium::value_range() const {
  const ValueRange chosen = range.value_or(is_level_set ? band_range(grid->range()) : grid->range());
  if (chosen.low != chosen.high) return chosen;
  return chosen.high > 0 ? ValueRange{0, chosen.high} : ValueRange{chosen.low, chosen.low + max(-chosen.low, 1.0f)};
}

float Medium::surface_level() const {
  return surface.level.value_or(is_level_set ? 0 : value_range().at(fog_isovalue_share));
}

TransferFunction Medium::density_transfer() const {
  TransferFunction function = transfer.over(value_range()).trimmed();
  const float level = surface_level(), voxel = static_cast<float>(grid->voxel_size());
  if (is_fog && is_surface && (function.empty() || !is_level_set)) {  // it fills the surface, and must not pass it
    const float inward = is_level_set ? -0.01f * voxel : 1e-4f * std::abs(value_range().high - value_range().low);
    function = TransferFunction{{{0, gray(1), 0}, {1, gray(1), 1}}, true}.over({level, level + inward});
  } else if (function.empty() && is_level_set) {
    function.points = {{level - voxel / 2, gray(1), 1}, {level + voxel / 2, gray(1), 0}};
  } else if (function.empty() && (colormap || grid->range().low < 0)) {
    const float top = max(grid->range().high, 0.0f);
    function.points = {{0, gray(1), 0}, {top, gray(1), top}};
  }
  return colormap ? recolored(function, *colormap, value_range()) : function;
}

TransferFunction Medium::solid_transfer() const {
  constexpr double solid_voxel_depth = 8;
  constexpr int pieces = 16;
  TransferFunction function = density_transfer();
  const double voxel_depth = max_component(properties.extinction) * std::cbrt(std::abs(grid_to_world().determinant()));
  if (gloss == 0 || function.empty() || !(voxel_depth > 1e-9 && voxel_depth < solid_voxel_depth)) return function;
  const auto gain = static_cast<float>(gloss * (solid_voxel_depth / voxel_depth - 1));
  TransferFunction solid{{function.points.front()}};
  for (size_t i = 1; i < function.points.size(); ++i) {
    const TransferPoint &a = function.points[i - 1], &b = function.points[i];
    for (int piece = 1; piece < pieces; ++piece) {
      const float share = static_cast<float>(piece) / pieces;
      solid.points.push_back({clamp(mix(a.value, b.value, share), solid.points.back().value, b.value),
                              mix(a.color, b.color, share), mix(a.opacity, b.opacity, share)});
    }
    solid.points.push_back(b);
  }
  // A thin veil stays as it is.
  for (TransferPoint& point : solid.points) point.opacity *= 1 + gain * square(min(point.opacity, 1.0f));
  return solid;
}

TransferFunction Medium::palette(bool is_for_slices) const {
  const ValueRange shown = is_for_slices && scan && scan->window ? *scan->window : value_range();
  TransferFunction function = colormap_palette(colormap.value_or(Colormap::Gray), shown);
  for (TransferPoint& point : function.points) point.color *= hue && !colormap ? *hue : gray(1);
  return function;
}

bool any_glows(std::span<const Medium> media) {
  return std::ranges::any_of(media,
                             [](const Medium& medium) { return medium.fire.intensity > 0 && medium.fire.glow().grid; });
}

TransferFunction fire_brightness(const Fire& fire) {
  if (fire.flame.grid) return blackbody_ramp(fire.flame.range, fire.kelvin, [](float share) { return share; });
  // Stefan and Boltzmann's law, less what the cold end would give, so that the air around a fire stays dark.
  const auto power = [&](float share) { return square(square(fire.kelvin.at(share) / fire.kelvin.high)); };
  return blackbody_ramp(fire.temperature.range, fire.kelvin,
                        [&](float share) { return power(0) < 1 ? (power(share) - power(0)) / (1 - power(0)) : share; });
}

TransferFunction fire_colors(const Fire& fire) {
  return blackbody_ramp(fire.temperature.range, fire.kelvin, [](float /*share*/) { return 1.0f; });
}

void set_density_scale(Medium& medium, float scale) {
  Rgb& extinction = medium.properties.extinction;
  extinction = (is_black(extinction) ? gray(1) : extinction / max_component(extinction)) * scale;
  medium.x_ray_share = 1;
}

ValueRange band_range(ValueRange distances) {
  const float band = max(std::abs(distances.low), std::abs(distances.high));
  return {band, -band};
}

Transform box_transform(const Boxd& box) { return translation(box.low) * scaling(box.size()); }

}  // namespace sundog
