// Hashes and counter-based random numbers.
#pragma once

#include <vector_types.h>

#include <nv/target>

#include "core/vector.h"

// cuRAND's Philox is a header; these qualifiers make it run on the host too.
#define QUALIFIERS static SUNDOG_HD
#include <curand_philox4x32_x.h>
#undef QUALIFIERS

namespace sundog {

/// A bijective integer hash, with the constants of Wellons's "lowbias32".
SUNDOG_HD uint32_t hash(uint32_t x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

SUNDOG_HD uint32_t hash(uint32_t seed, uint32_t x) { return hash(seed * 0x9e3779b1U + x + 0x632be5abU); }

SUNDOG_HD uint32_t hash(uint32_t seed, Vec3 v) {
  return hash(hash(hash(seed, float_bits(v.x)), float_bits(v.y)), float_bits(v.z));
}

/// In [0, 1), from the high bits.
SUNDOG_HD float to_unit(uint32_t bits) { return static_cast<float>(bits >> 8) * 0x1p-24f; }

struct RandomBits {
  uint32_t a, b, c, d;
};

SUNDOG_HD RandomBits philox_block(uint4 counter, uint2 key) {
  const uint4 bits = curand_Philox4x32_10(counter, key);
  return {bits.x, bits.y, bits.z, bits.w};
}

/// An unbounded stream of Philox 4x32-10 blocks (Salmon et al. 2011), named by a seed and three numbers.
class PhiloxStream {
 public:
  SUNDOG_HD PhiloxStream(uint64_t seed, uint32_t pixel, uint32_t sample, uint32_t purpose)
      : counter_{0, purpose, sample, pixel}, key_{static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)} {}

  SUNDOG_HD RandomBits next() {
    const RandomBits bits = philox_block(counter_, key_);
    ++counter_.x;
    return bits;
  }

 private:
  uint4 counter_;
  uint2 key_;
};

}  // namespace sundog
