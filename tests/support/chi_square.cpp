#include "tests/support/chi_square.h"

#include <numeric>

namespace sundog {
namespace {

constexpr int bins = 16, samples = 100'000;

/// The mean of the density over a bin, on a Fibonacci lattice, which has no rows for an edge to line up with.
double bin_mean(const std::function<double(Vec2)>& pdf, int x, int y) {
  constexpr int points = 1597, stride = 987;
  double total = 0;
  for (int i = 0; i < points; ++i) {
    total += pdf({static_cast<float>((x + (i + 0.5) / points) / bins),
                  static_cast<float>((y + (i * stride % points + 0.5) / points) / bins)});
  }
  return total / points;
}

}  // namespace

testing::AssertionResult counts_match(std::span<const double> observed, std::span<const double> expected) {
  double statistic = 0, pooled_observed = 0, pooled_expected = 0;
  int freedom = 0;
  for (size_t i = 0; i < observed.size(); ++i) {
    if (expected[i] < 10) {
      pooled_observed += observed[i];
      pooled_expected += expected[i];
    } else {
      statistic += square(observed[i] - expected[i]) / expected[i];
      ++freedom;
    }
  }
  statistic += square(pooled_observed - pooled_expected) / max(pooled_expected, 10.0);
  // Wilson and Hilferty's cube root makes the statistic normal; 4.27 deviations are exceeded once in 100,000.
  const double variance = 2.0 / (9 * max(freedom, 1));
  const double deviations = (std::cbrt(statistic / max(freedom, 1)) - (1 - variance)) / std::sqrt(variance);
  if (freedom > 0 && deviations < 4.27) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "chi-square " << statistic << " over " << freedom << " bins";
}

testing::AssertionResult follows_on_square(const std::function<std::optional<Vec2>(Random&)>& sample,
                                           const std::function<double(Vec2)>& pdf) {
  std::vector<double> observed(size_t{bins} * bins), expected;
  Random random;
  for (int i = 0; i < samples; ++i) {
    const std::optional<Vec2> point = sample(random);
    if (!point) continue;
    if (!(min(point->x, point->y) >= -1e-5f && max(point->x, point->y) <= 1 + 1e-5f)) {
      return testing::AssertionFailure() << "a sample at " << point->x << ", " << point->y;
    }
    ++observed[min(static_cast<int>(point->y * bins), bins - 1) * bins +
               min(static_cast<int>(point->x * bins), bins - 1)];
  }
  expected.reserve(observed.size());
  for (int bin = 0; bin < bins * bins; ++bin)
    expected.push_back(bin_mean(pdf, bin % bins, bin / bins) * samples / (bins * bins));
  return counts_match(observed, expected);
}

testing::AssertionResult follows_on_sphere(const std::function<std::optional<Vec3>(Random&)>& sample,
                                           const std::function<double(Vec3)>& pdf) {
  return follows_on_square(
      [&](Random& random) -> std::optional<Vec2> {
        const std::optional<Vec3> d = sample(random);
        if (!d) return std::nullopt;
        if (!(std::abs(length(*d) - 1) < 1e-3f)) return Vec2{-1, -1};
        return Vec2{std::atan2(d->y, d->x) / (2 * pi) + 0.5f, std::acos(clamp(d->z, -1.0f, 1.0f)) / pi};
      },
      [&](Vec2 p) {
        const float sine = std::sin(p.y * pi), angle = (p.x - 0.5f) * 2 * pi;
        return pdf({sine * std::cos(angle), sine * std::sin(angle), std::cos(p.y * pi)}) * 2 * pi * pi * sine;
      });
}

}  // namespace sundog
