// Owen-scrambled Sobol points in up to three dimensions. Higher ones are padded from such sets with their own shuffles:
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

/// The third dimension likewise: the index as a polynomial, written in base z^2 + z + 1 where the second has z + 1.
/// Each step divides blocks of four parts by a power of that base.
SUNDOG_HD uint32_t trinomial_transform(uint32_t x) {
  const auto divide = [&x](uint32_t third_parts, int part) {
    x ^= (x & (third_parts | third_parts << part)) >> part;
    x ^= (x & third_parts) >> 2 * part;
  };
  divide(0x00ff0000, 8);
  divide(0x0f000f00, 4);
  divide(0x30303030, 2);
  divide(0x44444444, 1);
  return x;
}

SUNDOG_HD uint32_t shuffled_index(uint32_t index, uint32_t seed) {
  return reverse_bits(scramble_upward(reverse_bits(index), seed));
}

SUNDOG_HD float scrambled_coordinate(uint32_t reversed, uint32_t seed, uint32_t dimension) {
  return to_unit(reverse_bits(scramble_upward(reversed, hash(seed, dimension))));
}

/// Point `index` of the (0, 2)-sequence named by `seed`, in [0, 1) squared.
SUNDOG_HD Vec2 sobol_point(uint32_t index, uint32_t seed) {
  const uint32_t shuffled = shuffled_index(index, seed);
  return {scrambled_coordinate(shuffled, seed, 1), scrambled_coordinate(pascal_transform(shuffled), seed, 2)};
}

/// The coordinate that makes those points a (1, 3)-sequence.
SUNDOG_HD float sobol_third(uint32_t index, uint32_t seed) {
  return scrambled_coordinate(trinomial_transform(shuffled_index(index, seed)), seed, 3);
}

}  // namespace sundog
