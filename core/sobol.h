// Owen-scrambled Sobol points in two dimensions. Higher dimensions are padded from pairs with their own shuffles:
// Burley 2020, "Practical Hash-based Owen Scrambling".
#pragma once

#include "core/random.h"

namespace sundog {

/// A permutation in which each bit depends on the lower bits alone: an Owen scramble of a bit-reversed fraction.
/// The constants are from Vegdahl 2021, "Building a Better LK Hash".
SUNDOG_HD uint32_t scramble_upward(uint32_t x, uint32_t seed) {
  x ^= x * 0x3d20adeaU;
  x = (x + seed) * (seed >> 16 | 1);
  x ^= x * 0x05526c56U;
  return x ^ x * 0x53a22864U;
}

/// Sobol's second dimension, bit-reversed. Its matrix is Pascal's triangle modulo 2, which factors into five steps.
SUNDOG_HD uint32_t pascal_transform(uint32_t x) {
  x ^= x >> 1 & 0x55555555;
  x ^= x >> 2 & 0x33333333;
  x ^= x >> 4 & 0x0f0f0f0f;
  x ^= x >> 8 & 0x00ff00ff;
  return x ^ x >> 16;
}

/// Point `index` of the (0, 2)-sequence named by `seed`, in [0, 1) squared.
SUNDOG_HD Vec2 sobol_point(uint32_t index, uint32_t seed) {
  const uint32_t shuffled = reverse_bits(scramble_upward(reverse_bits(index), seed));
  const uint32_t seed_x = hash(seed, 1U), seed_y = hash(seed, 2U);
  return {to_unit(reverse_bits(scramble_upward(shuffled, seed_x))),
          to_unit(reverse_bits(scramble_upward(pascal_transform(shuffled), seed_y)))};
}

}  // namespace sundog
