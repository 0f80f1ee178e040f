// What a path carries: throughput, BSDF values, radiance and transmittance.
//
// Its channels are red, green and blue, or in a spectral render three wavelengths. core/wavelengths.h converts for
// both; to_spectrum() and to_rgb() take the channels as they stand.
#pragma once

#include "core/color.h"

namespace sundog {

/// Trivial, so that it can sit in unions and in uninitialised queues. Spectrum{} is black; nvcc loses a
/// bare {} for it in a list.
class Spectrum {
 public:
  static constexpr int channels = 3;

  Spectrum() = default;
  SUNDOG_HD static Spectrum flat(float value) { return Spectrum(splat(value)); }

  /// Calls value(channel) for each.
  template <class Value>
  SUNDOG_HD static Spectrum from_channels(const Value& value) {
    return Spectrum(Vec3{value(0), value(1), value(2)});
  }

  SUNDOG_HD float operator[](int channel) const { return values_[channel]; }
  SUNDOG_HD void set(int channel, float value) { values_.set(channel, value); }

  friend SUNDOG_HD Spectrum operator+(Spectrum a, Spectrum b) { return Spectrum(a.values_ + b.values_); }
  friend SUNDOG_HD Spectrum operator-(Spectrum a, Spectrum b) { return Spectrum(a.values_ - b.values_); }
  friend SUNDOG_HD Spectrum operator*(Spectrum a, Spectrum b) { return Spectrum(a.values_ * b.values_); }
  friend SUNDOG_HD Spectrum operator/(Spectrum a, Spectrum b) { return Spectrum(a.values_ / b.values_); }
  friend SUNDOG_HD Spectrum operator*(Spectrum a, float s) { return Spectrum(a.values_ * s); }
  friend SUNDOG_HD Spectrum operator/(Spectrum a, float s) { return Spectrum(a.values_ / s); }
  friend SUNDOG_HD Spectrum& operator+=(Spectrum& a, Spectrum b) { return a = a + b; }
  friend SUNDOG_HD Spectrum& operator*=(Spectrum& a, Spectrum b) { return a = a * b; }
  friend SUNDOG_HD Spectrum& operator*=(Spectrum& a, float s) { return a = a * s; }

  friend SUNDOG_HD Spectrum madd(Spectrum a, float s, Spectrum b) { return Spectrum(madd(a.values_, s, b.values_)); }
  friend SUNDOG_HD Spectrum mix(Spectrum a, Spectrum b, float t) { return Spectrum(mix(a.values_, b.values_, t)); }
  friend SUNDOG_HD Spectrum max(Spectrum a, float s) { return Spectrum(max(a.values_, splat(s))); }
  friend SUNDOG_HD Spectrum saturate(Spectrum a) { return Spectrum(saturate(a.values_)); }
  friend SUNDOG_HD Spectrum abs(Spectrum a) { return Spectrum(abs(a.values_)); }
  friend SUNDOG_HD Spectrum exp(Spectrum a) { return Spectrum(exp(a.values_)); }

  friend SUNDOG_HD float dot(Spectrum a, Spectrum b) { return dot(a.values_, b.values_); }
  friend SUNDOG_HD float sum(Spectrum a) { return sum(a.values_); }
  friend SUNDOG_HD float average(Spectrum a) { return average(a.values_); }
  friend SUNDOG_HD float min_component(Spectrum a) { return min_component(a.values_); }
  friend SUNDOG_HD float max_component(Spectrum a) { return max_component(a.values_); }
  friend SUNDOG_HD bool is_black(Spectrum a) { return is_black(a.values_); }
  friend SUNDOG_HD bool is_gray(Spectrum a) { return is_gray(a.values_); }
  friend SUNDOG_HD bool is_finite(Spectrum a) { return is_finite(a.values_); }

  friend SUNDOG_HD Spectrum to_spectrum(Rgb color);
  friend SUNDOG_HD Rgb to_rgb(Spectrum spectrum);

 private:
  SUNDOG_HD explicit Spectrum(Vec3 values) : values_(values) {}

  Vec3 values_;
};
static_assert(std::is_trivial_v<Spectrum>);

SUNDOG_HD Spectrum to_spectrum(Rgb color) { return Spectrum(color); }
SUNDOG_HD Rgb to_rgb(Spectrum spectrum) { return spectrum.values_; }

/// Cauchy's law through `ior` at 587.6 nm, with the given spread between 486.1 and 656.3 nm.
SUNDOG_HD float dispersed_ior(float ior, float dispersion, float nanometres) {
  constexpr float blue_to_red = 1 / (486.1f * 486.1f) - 1 / (656.3f * 656.3f);
  const float shift = (1 / square(nanometres) - 1 / (587.6f * 587.6f)) / blue_to_red;
  return max(madd((ior - 1) * dispersion / 20, shift, ior), 0.1f);
}

}  // namespace sundog
