#include "scene/filter.h"

#include <numeric>

#include "core/error.h"

namespace sundog {
namespace {

constexpr int bins = 64;

double sinc(double x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); }

/// Mitchell and Netravali 1988, for x from 0 to 2, up to a factor.
double mitchell(double x, double b, double c) {
  if (x < 1) return ((12 - 9 * b - 6 * c) * x + (-18 + 12 * b + 6 * c)) * x * x + (6 - 2 * b);
  return (((-b - 6 * c) * x + (6 * b + 30 * c)) * x + (-12 * b - 48 * c)) * x + (8 * b + 24 * c);
}

double filter_value(const PixelFilter& filter, double distance, double radius) {
  const auto bell = [&](double x) { return std::exp(-square(x / filter.shape.x) / 2); };
  const auto wave = [&](int cycles) { return std::cos(cycles * std::numbers::pi * distance / radius); };
  switch (filter.kind) {
    case FilterKind::Box: break;
    case FilterKind::Triangle: return radius - distance;
    case FilterKind::Gaussian: return bell(distance) - bell(radius);
    case FilterKind::BlackmanHarris: return 0.35875 + 0.48829 * wave(1) + 0.14128 * wave(2) + 0.01168 * wave(3);
    case FilterKind::Mitchell: return mitchell(2 * distance / radius, filter.shape.x, filter.shape.y);
    case FilterKind::Lanczos: return sinc(distance) * sinc(distance / filter.shape.x);
  }
  return 1;
}

FilterAxis make_axis(const PixelFilter& filter, float radius, Memory& memory) {
  std::vector<double> values(bins), magnitudes(bins);
  for (int bin = 0; bin < bins; ++bin) {
    values[bin] = filter_value(filter, std::abs((2 * bin + 1.0) / bins - 1) * radius, radius);
    magnitudes[bin] = std::abs(values[bin]);
  }
  const double gain = std::reduce(magnitudes.begin(), magnitudes.end()) / std::reduce(values.begin(), values.end());
  if (!(gain > 0 && gain < 100)) fail("the pixel filter's parameters give it no positive weight");
  std::vector<float> weights(bins);
  for (int bin = 0; bin < bins; ++bin) weights[bin] = static_cast<float>(std::copysign(gain, values[bin]));
  return {{memory.copy(make_cdf(magnitudes))}, memory.copy(weights), radius};
}

}  // namespace

FilterView make_filter_view(const PixelFilter& filter, Memory& memory) {
  return {make_axis(filter, filter.radius.x, memory), make_axis(filter, filter.radius.y, memory)};
}

}  // namespace sundog
