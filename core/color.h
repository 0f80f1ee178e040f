// Colours, as they are authored and stored, are linear Rec. 709 RGB. Paths carry a Spectrum.
#pragma once

#include "core/vector.h"

namespace sundog {

using Rgb = Vec3;

struct alignas(16) Rgba {
  Rgb color;
  float alpha;
};

constexpr Rgb gray(float value) { return {value, value, value}; }

SUNDOG_HD float luminance(Rgb color) { return dot(color, Rgb{0.2126f, 0.7152f, 0.0722f}); }
SUNDOG_HD float average(Rgb color) { return sum(color) * (1.0f / 3); }
SUNDOG_HD bool is_black(Rgb color) { return color == splat(0.0f); }
SUNDOG_HD bool is_gray(Rgb color) { return color.x == color.y && color.y == color.z; }
SUNDOG_HD Rgb saturate(Rgb color) { return min(max(color, splat(0.0f)), splat(1.0f)); }

SUNDOG_HD float srgb_to_linear(float value) {
  return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

SUNDOG_HD float linear_to_srgb(float value) {
  return value <= 0.0031308f ? value * 12.92f : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
}

SUNDOG_HD Rgb srgb_to_linear(Rgb c) { return {srgb_to_linear(c.x), srgb_to_linear(c.y), srgb_to_linear(c.z)}; }
SUNDOG_HD Rgb linear_to_srgb(Rgb c) { return {linear_to_srgb(c.x), linear_to_srgb(c.y), linear_to_srgb(c.z)}; }

}  // namespace sundog
