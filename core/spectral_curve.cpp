#include "core/spectral_curve.h"

#include <algorithm>
#include <array>

namespace sundog {
namespace {

/// The CIE 1931 observer, as fitted by Wyman, Sloan and Shirley 2013.
Vec3d observer(double nanometers) {
  const auto lobe = [nanometers](double peak, double below, double above) {
    return std::exp(-0.5 * square((nanometers - peak) / (nanometers < peak ? below : above)));
  };
  return {1.056 * lobe(599.8, 37.9, 31.0) + 0.362 * lobe(442.0, 16.0, 26.7) - 0.065 * lobe(501.1, 20.4, 26.2),
          0.821 * lobe(568.8, 46.9, 40.5) + 0.286 * lobe(530.9, 16.3, 31.1),
          1.217 * lobe(437.0, 11.8, 36.0) + 0.681 * lobe(459.0, 26.0, 13.8)};
}

/// CIE illuminant D65, from its values every 20 nm.
double daylight(double nanometers) {
  static const SpectralCurve table{{380, 50.0},  {400, 82.8},  {420, 93.4},  {440, 104.9}, {460, 117.8}, {480, 115.9},
                                   {500, 109.4}, {520, 104.8}, {540, 104.4}, {560, 100.0}, {580, 95.8},  {600, 90.0},
                                   {620, 87.7},  {640, 83.7},  {660, 80.2},  {680, 78.3},  {700, 71.6},  {780, 63.4}};
  return spectrum_at(table, nanometers);
}

template <class Function>
Vec3d integrate_xyz(const Function& power) {
  Vec3d xyz{};
  for (int nanometers = 380; nanometers <= 780; ++nanometers) xyz += observer(nanometers) * power(nanometers);
  return xyz;
}

double planck(double nanometers, double kelvin) {
  constexpr double second_radiation_constant = 1.438777e7;  // nm K
  return std::pow(nanometers, -5) / std::expm1(second_radiation_constant / (nanometers * kelvin));
}

Rgb unit_luminance(Vec3d xyz) { return xyz.y > 0 ? max(xyz_to_rgb(xyz / xyz.y).as<float>(), gray(0)) : gray(0); }

}  // namespace

double spectrum_at(const SpectralCurve& spectrum, double nanometers) {
  const auto above = std::ranges::upper_bound(spectrum, nanometers, {}, &SpectrumPoint::nanometers);
  if (above == spectrum.begin()) return spectrum.front().value;
  if (above == spectrum.end()) return spectrum.back().value;
  const SpectrumPoint& below = above[-1];
  return std::lerp(below.value, above->value, (nanometers - below.nanometers) / (above->nanometers - below.nanometers));
}

Vec3d xyz_to_rgb(Vec3d xyz) {
  return {dot(xyz, Vec3d{3.2404542, -1.5371385, -0.4985314}), dot(xyz, Vec3d{-0.9692660, 1.8760108, 0.0415560}),
          dot(xyz, Vec3d{0.0556434, -0.2040259, 1.0572252})};
}

SpectralCurve sampled_curve(const std::function<double(double)>& value) {
  SpectralCurve curve;
  for (auto at = static_cast<int>(shortest_nanometres); at <= longest_nanometres; at += 2)
    curve.push_back({static_cast<double>(at), value(at)});
  return curve;
}

SpectralCurve blackbody_curve(double kelvin) {
  return sampled_curve([kelvin](double at) { return planck(at, kelvin); });
}

Rgb reflectance_to_rgb(const SpectralCurve& spectrum) {
  const Vec3d lit = integrate_xyz([&](double at) { return spectrum_at(spectrum, at) * daylight(at); });
  return max((xyz_to_rgb(lit) / xyz_to_rgb(integrate_xyz(daylight))).as<float>(), gray(0));
}

Rgb emission_to_rgb(const SpectralCurve& spectrum) {
  return unit_luminance(integrate_xyz([&](double at) { return spectrum_at(spectrum, at); }));
}

Rgb blackbody_to_rgb(double kelvin) {
  return kelvin > 0 ? unit_luminance(integrate_xyz([kelvin](double at) { return planck(at, kelvin); })) : gray(0);
}

Rgb chromaticity_to_rgb(double x, double y) { return unit_luminance({x, y, 1 - x - y}); }

Rgb to_rec709(Rgb color, ColorSpace space) {
  if (color.x == color.y && color.y == color.z) return color;
  const auto apply = [color](Rgb red, Rgb green, Rgb blue) {
    return Rgb{dot(red, color), dot(green, color), dot(blue, color)};
  };
  switch (space) {
    case ColorSpace::Rec709: break;
    case ColorSpace::DciP3:
      return apply({1.22494f, -0.22494f, 0}, {-0.04206f, 1.04206f, 0}, {-0.01964f, -0.07864f, 1.09827f});
    case ColorSpace::Rec2020:
      return apply({1.66049f, -0.58764f, -0.07285f}, {-0.12455f, 1.13290f, -0.00835f},
                   {-0.01815f, -0.10058f, 1.11873f});
    case ColorSpace::Aces2065:
      return apply({2.52169f, -1.13413f, -0.38756f}, {-0.27648f, 1.37272f, -0.09624f},
                   {-0.01538f, -0.15298f, 1.16835f});
  }
  return color;
}

}  // namespace sundog
