// Turns spectra and other colour spaces into linear Rec. 709 RGB, at load time.
#pragma once

#include <functional>
#include <vector>

#include "core/color.h"

namespace sundog {

struct SpectrumPoint {
  double nanometers, value;
};

/// Piecewise linear, sorted by wavelength, and constant beyond its ends.
using SpectralCurve = std::vector<SpectrumPoint>;

constexpr double shortest_nanometres = 380, longest_nanometres = 780;

double spectrum_at(const SpectralCurve& spectrum, double nanometers);
/// Over the visible range.
SpectralCurve sampled_curve(const std::function<double(double nanometers)>& value);
/// Of no particular scale.
SpectralCurve blackbody_curve(double kelvin);

/// From CIE XYZ.
Vec3d xyz_to_rgb(Vec3d xyz);

/// The colour of a reflectance or coefficient under daylight. A constant spectrum gives that grey.
Rgb reflectance_to_rgb(const SpectralCurve& spectrum);

// The colours of light sources, scaled to luminance 1.
Rgb emission_to_rgb(const SpectralCurve& spectrum);
Rgb blackbody_to_rgb(double kelvin);
Rgb chromaticity_to_rgb(double x, double y);

enum class ColorSpace : uint8_t { Rec709, DciP3, Rec2020, Aces2065 };

/// White stays white. Colours outside Rec. 709 get negative components.
Rgb to_rec709(Rgb color, ColorSpace space);

}  // namespace sundog
