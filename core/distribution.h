// Piecewise-constant distributions, sampled by inversion so that stratified numbers stay stratified.
#pragma once

#include <span>
#include <vector>

#include "core/scalar.h"

namespace sundog {

struct BinSample {
  uint32_t bin;
  float probability;
  float offset;  ///< Where in the bin, in [0, 1).
};

/// A view of a cumulative table that rises from 0 to 1 and has one entry more than there are bins.
struct Distribution {
  Span<const float> cdf;

  SUNDOG_HD uint32_t bins() const { return static_cast<uint32_t>(cdf.size) - 1; }

  /// Taken from the table itself, so that it is the true frequency however the sums were rounded.
  SUNDOG_HD float probability(uint32_t bin) const { return cdf[bin + 1] - cdf[bin]; }

  /// Never returns a bin of probability zero.
  SUNDOG_HD BinSample sample(float u) const {
    uint32_t low = 0, high = bins();
    while (high - low > 1) {
      const uint32_t middle = (low + high) / 2;
      if (cdf[middle] <= u) {
        low = middle;
      } else {
        high = middle;
      }
    }
    const float width = probability(low);
    return {low, width, min((u - cdf[low]) / width, below_one)};
  }
};

/// Fills `cdf` for these weights and returns their sum. Weights that are all zero count as equal.
double fill_cdf(std::span<const double> weights, std::span<float> cdf);
std::vector<float> make_cdf(std::span<const double> weights);

}  // namespace sundog
