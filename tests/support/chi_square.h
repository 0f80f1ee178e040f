// One chi-square harness for every sampler.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "tests/support/numbers.h"

namespace sundog {

/// Fails if counts this far from their expectations would occur less than once in 100,000 trials.
testing::AssertionResult counts_match(std::span<const double> observed, std::span<const double> expected);

/// Whether `sample` follows `pdf` over the unit square. Samples may be lost; the density then sums to less than 1.
testing::AssertionResult follows_on_square(const std::function<std::optional<Vec2>(Random&)>& sample,
                                           const std::function<double(Vec2)>& pdf);

/// The same for directions, with the density per solid angle.
testing::AssertionResult follows_on_sphere(const std::function<std::optional<Vec3>(Random&)>& sample,
                                           const std::function<double(Vec3)>& pdf);

}  // namespace sundog
