// Constants and functions of one number.
#pragma once

#include <limits>
#include <numbers>

#include "core/portability.h"

namespace sundog {

constexpr float pi = std::numbers::pi_v<float>;
constexpr float inverse_pi = std::numbers::inv_pi_v<float>;
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float below_one = 0x1.fffffep-1f;
/// Adding this again and again, modulo 1, spreads points evenly.
constexpr float golden_step = std::numbers::phi_v<float> - 1;
/// The largest relative error of one float operation.
constexpr float rounding_error = 0x1p-24f;
/// An index that refers to nothing.
constexpr uint32_t no_index = 0xffffffff;

template <class T>
SUNDOG_HD T min(T a, T b) {
  return a < b ? a : b;
}

template <class T>
SUNDOG_HD T max(T a, T b) {
  return a > b ? a : b;
}

/// NaN becomes `low`.
template <class T>
SUNDOG_HD T clamp(T value, T low, T high) {
  return min(max(value, low), high);
}

template <class T>
SUNDOG_HD T square(T value) {
  return value * value;
}

SUNDOG_HD float madd(float a, float b, float c) { return fmaf(a, b, c); }
SUNDOG_HD double madd(double a, double b, double c) { return a * b + c; }
SUNDOG_HD float mix(float a, float b, float t) { return madd(t, b - a, a); }
SUNDOG_HD float fraction(float value) { return min(value - floorf(value), below_one); }
SUNDOG_HD float safe_sqrt(float value) { return sqrtf(max(value, 0.0f)); }
SUNDOG_HD bool is_finite(float value) { return fabsf(value) < infinity; }
SUNDOG_HD bool is_finite(double value) { return fabs(value) < static_cast<double>(infinity); }
SUNDOG_HD double radians(double degrees) { return degrees * (std::numbers::pi / 180); }

SUNDOG_HD float smoothstep(float low, float high, float value) {
  if (value >= high) return 1;
  if (value <= low) return 0;
  const float t = (value - low) / (high - low);
  return t * t * (3 - 2 * t);
}

}  // namespace sundog
