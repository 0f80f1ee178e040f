// Seeded random input, and comparisons of vectors.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "core/sampling.h"

namespace sundog {

template <class T>
std::ostream& operator<<(std::ostream& out, const Vector3<T>& v) {
  return out << '(' << +v.x << ", " << +v.y << ", " << +v.z << ')';
}

template <class T>
testing::AssertionResult is_near(Vector3<T> actual, std::type_identity_t<Vector3<T>> expected, double tolerance) {
  if (is_finite(actual) && max_component(abs(actual - expected)) <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual << " is not within " << tolerance << " of " << expected;
}

/// Independent of the renderer's own generators.
class Random {
 public:
  explicit Random(uint32_t seed = 1) : engine_(seed) {}  // NOLINT(cert-msc51-cpp): tests must repeat

  uint32_t bits() { return static_cast<uint32_t>(engine_()); }
  int below(int count) { return static_cast<int>(bits() % static_cast<uint32_t>(count)); }
  float unit() { return static_cast<float>(bits() >> 8) * 0x1p-24f; }
  float between(float low, float high) { return mix(low, high, unit()); }
  Vec2 pair() { return {unit(), unit()}; }
  Vec3 in_cube(float half_side) { return Vec3{between(-1, 1), between(-1, 1), between(-1, 1)} * half_side; }
  Vec3 direction() { return sample_sphere(pair()); }

 private:
  std::mt19937 engine_;
};

}  // namespace sundog
