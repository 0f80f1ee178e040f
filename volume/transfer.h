// A transfer function as kernels read it: colour and opacity over a grid's values.
#pragma once

#include "core/color.h"
#include "volume/grid.h"

namespace sundog {

constexpr int transfer_levels = 11;
constexpr uint32_t transfer_entries = (1 << (transfer_levels - 1)) + 1;

/// Linear between its entries, and constant beyond them.
struct TransferView {
  Span<const Rgb> colors;
  /// Row k holds the highest opacity of each 2^k entries in a row, so row 0 holds the opacities themselves. Any range
  /// is then two lookups (Bender and Farach-Colton 2000), and the grid needs to know nothing about the function.
  Span<const float> peaks;
  float low = 0, scale = 0;  ///< The first entry's value, and the reciprocal of the way to the last one's.

  SUNDOG_HD bool empty() const { return colors.empty(); }

  /// From 0 to 1 across the table.
  SUNDOG_HD float share(float value) const { return clamp((value - low) * scale, 0.0f, 1.0f); }

  SUNDOG_HD Rgb color(float value) const { return interpolate(colors, value); }
  SUNDOG_HD float opacity(float value) const { return interpolate(peaks, value); }

  /// No less than the opacity of any value from `least` to `most`.
  SUNDOG_HD float peak(float least, float most) const {
    if (least == most) return opacity(most);
    const float a = position(least), b = position(most);
    const auto first = static_cast<uint32_t>(min(a, b)), last = static_cast<uint32_t>(ceilf(max(a, b)));
    const int level = highest_bit(last - first + 1);
    const uint32_t row = static_cast<uint32_t>(level) * transfer_entries;
    return max(peaks[row + first], peaks[row + last + 1 - (1U << level)]);
  }

 private:
  SUNDOG_HD float position(float value) const { return share(value) * (transfer_entries - 1); }

  template <class T>
  SUNDOG_HD T interpolate(Span<const T> entries, float value) const {
    const float at = position(value);
    const uint32_t below = min(static_cast<uint32_t>(at), transfer_entries - 2);
    return mix(entries[below], entries[below + 1], at - static_cast<float>(below));
  }
};

}  // namespace sundog
