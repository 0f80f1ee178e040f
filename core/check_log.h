// What the checked build of the kernels tests as it runs, and where it says so.
#pragma once

#include <cstdint>

namespace sundog {

enum class Check : std::uint8_t { Index, Cell, Stack, Stall, NotFinite, Negative };

constexpr int check_pixel_shift = 36, check_kind_shift = 32;
/// In a failure that no pixel caused. No image has a pixel with this number but the very largest.
constexpr std::uint32_t no_pixel = (1U << (64 - check_pixel_shift)) - 1;

struct CheckLog {
  static constexpr std::uint64_t clean = ~std::uint64_t{0};

  /// The pixel, the check and the low half of the offending value, from the top bit down. The least is kept, so the
  /// order of the threads does not matter.
  std::uint64_t failure = clean;
  std::uint32_t deepest_stack = 0;
};

}  // namespace sundog
