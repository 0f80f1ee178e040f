// The three wavelengths that a path of a spectral render carries: Wilkie et al. 2014, "Hero Wavelength Spectral
// Sampling". Radiance is kept relative to daylight, so a light's colour is lifted like any other.
#pragma once

#include "core/spectrum.h"

namespace sundog {

/// A path gets one of so many sets of wavelengths, which lie a tenth of a nanometre apart in the green.
constexpr uint32_t wavelength_sets = 1024;

struct alignas(16) PaddedVec3 {
  Vec3 value;
};

struct alignas(16) WavelengthSet {
  Vec3 nanometres;
  Rgb colors[3];  ///< What a unit of each adds to the film.
};

/// Jakob and Hanika 2019, "A Low-Dimensional Function Space for Efficient Spectral Upsampling".
SUNDOG_HD float sigmoid_spectrum(Vec3 coefficients, float nanometres) {
  const float t = madd(nanometres, 1.0f / 470, -360.0f / 470),
              x = madd(madd(coefficients.x, t, coefficients.y), t, coefficients.z);
  return clamp(madd(x / 2, inverse_sqrt(madd(x, x, 1.0f)), 0.5f), 0.0f, 1.0f);
}

/// Coefficients by a colour's largest channel, its size, and the other two as shares of it. The nodes crowd where the
/// coefficients change fastest: at sizes near 0 and 1, and at small shares.
struct SigmoidTable {
  static constexpr int side = 32;
  Span<const PaddedVec3> nodes;

  SUNDOG_HD static float size_at(float place) { return smoothstep(0, 1, smoothstep(0, 1, place / (side - 1))); }

  /// Of a colour that is not black, with channels from 0 to 1.
  SUNDOG_HD Vec3 at(Rgb color) const {
    const auto unsmooth = [](float y) { return 0.5f - sinf(asinf(clamp(1 - 2 * y, -1.0f, 1.0f)) / 3); };
    const int axis = largest_axis(color);
    const float size = color[axis];
    const Vec3 place = Vec3{safe_sqrt(color[(axis + 1) % 3] / size), safe_sqrt(color[(axis + 2) % 3] / size),
                            unsmooth(unsmooth(size))} *
                       (side - 1.0f);
    const Vec3i cell = min(max(place.as<int32_t>(), splat(0)), splat(side - 2));
    const Vec3 within = place - cell.as<float>();
    const auto first = static_cast<uint32_t>(((axis * side + cell.z) * side + cell.y) * side + cell.x);
    const auto row = [&](size_t step) {
      return mix(load_constant(nodes[first + step]).value, load_constant(nodes[first + step + 1]).value, within.x);
    };
    const auto layer = [&](size_t step) { return mix(row(step), row(step + side), within.y); };
    return mix(layer(0), layer(size_t{side} * side), within.z);
  }
};

/// Without its tables, the channels are red, green and blue.
struct Wavelengths {
  Span<const WavelengthSet> sets;
  SigmoidTable sigmoids;
  /// For each spectrum that the scene gives as such: its values at every set, over the average of its colour.
  Span<const PaddedVec3> curves;
  uint32_t set = 0;

  SUNDOG_HD bool are_in_use() const { return !sets.empty(); }
  SUNDOG_HD Vec3 nanometres() const { return sets[set].nanometres; }

  /// Of a colour from 0 to 1. `curve` is no_index, or the spectrum that the colour stands for.
  SUNDOG_HD Spectrum reflectance(Rgb color, uint32_t curve = no_index) const {
    return are_in_use() ? saturate(lifted(color, 1, curve)) : to_spectrum(color);
  }

  /// Of radiance or of a coefficient. As in pbrt, its shape is that of the colour at half of full brightness.
  SUNDOG_HD Spectrum unbounded(Rgb color, uint32_t curve = no_index) const {
    return are_in_use() ? lifted(color, 2 * max_component(color), curve) : to_spectrum(color);
  }

  SUNDOG_HD Rgb color(Spectrum radiance) const {
    if (!are_in_use()) return to_rgb(radiance);
    const WavelengthSet own = load_constant(sets[set]);
    return combine(own.colors[0], own.colors[1], own.colors[2], to_rgb(radiance));
  }

 private:
  SUNDOG_HD Spectrum lifted(Rgb color, float scale, uint32_t curve) const {
    if (curve != no_index)
      return to_spectrum(load_constant(curves[size_t{curve} * wavelength_sets + set]).value * average(color));
    if (is_gray(color) || !(max_component(color) > 1e-30f)) return Spectrum::flat(color.x);
    const Vec3 coefficients = sigmoids.at(color * (1 / scale)), at = nanometres();
    return Spectrum::from_channels([&](int channel) { return scale * sigmoid_spectrum(coefficients, at[channel]); });
  }
};

}  // namespace sundog
