#include "core/distribution.h"

#include <numeric>

namespace sundog {

double fill_cdf(std::span<const double> weights, std::span<float> cdf) {
  assert(cdf.size() == weights.size() + 1);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double running = 0;
  for (size_t bin = 0; bin < weights.size(); ++bin) {
    // On the grid that random numbers lie on, so that a bin's width is exactly how often it is drawn.
    cdf[bin] = static_cast<float>(std::round(running * 0x1p24) * 0x1p-24);
    running += total > 0 ? weights[bin] / total : 1 / static_cast<double>(weights.size());
  }
  cdf.back() = 1;
  return total;
}

std::vector<float> make_cdf(std::span<const double> weights) {
  std::vector<float> cdf(weights.size() + 1);
  fill_cdf(weights, cdf);
  return cdf;
}

}  // namespace sundog
