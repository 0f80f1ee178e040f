// What a path carries: throughput, BSDF values, radiance and transmittance.
//
// For now its channels are red, green and blue. It is a type of its own so that they can become wavelengths: authored
// colours enter through to_spectrum(), and leave for the film through to_rgb().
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
  friend SUNDOG_HD Spectrum operator*(Spectrum a, float s) { return Spectrum(a.values_ * s); }
  friend SUNDOG_HD Spectrum operator/(Spectrum a, float s) { return Spectrum(a.values_ / s); }
  friend SUNDOG_HD Spectrum& operator+=(Spectrum& a, Spectrum b) { return a = a + b; }
  friend SUNDOG_HD Spectrum& operator*=(Spectrum& a, Spectrum b) { return a = a * b; }
  friend SUNDOG_HD Spectrum& operator*=(Spectrum& a, float s) { return a = a * s; }

  friend SUNDOG_HD Spectrum madd(Spectrum a, float s, Spectrum b) { return Spectrum(madd(a.values_, s, b.values_)); }
  friend SUNDOG_HD Spectrum mix(Spectrum a, Spectrum b, float t) { return Spectrum(mix(a.values_, b.values_, t)); }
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

}  // namespace sundog
