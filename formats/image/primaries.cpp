#include "formats/image/primaries.h"

#include <algorithm>

namespace sundog {
namespace {

/// OpenEXR's way of saying that the channels are X, Y and Z, which have no white to adapt.
constexpr Primaries xyz_primaries{1, 0, 0, 1, 0, 0, 1.0 / 3, 1.0 / 3};

bool are_alike(const Primaries& a, const Primaries& b) {
  return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) < 1e-3; });
}

Transform rgb_to_xyz(const Primaries& p) {
  const auto point = [&](size_t i) { return Vec3d{p[2 * i], p[2 * i + 1], 1 - p[2 * i] - p[2 * i + 1]}; };
  const Transform unscaled{point(0), point(1), point(2)};
  return unscaled * scaling(inverse(unscaled).vector(point(3) / point(3).y));
}

}  // namespace

std::optional<Affine> conversion_to_rec709(const Primaries& primaries) {
  const Transform own = rgb_to_xyz(primaries), wanted = rgb_to_xyz(rec709_primaries);
  if (are_alike(primaries, rec709_primaries) || !is_invertible(own)) return std::nullopt;
  if (are_alike(primaries, xyz_primaries)) return inverse(wanted).as<float>();
  const Transform cones{{0.8951, -0.7502, 0.0389}, {0.2664, 1.7135, -0.0685}, {-0.1614, 0.0367, 1.0296}};
  const Vec3d gains = (cones * wanted).vector(splat(1.0)) / (cones * own).vector(splat(1.0));
  return (inverse(cones * wanted) * scaling(gains) * cones * own).as<float>();
}

Affine conversion_from_rec709(const Primaries& primaries) {
  return inverse(conversion_to_rec709(primaries).value_or(Affine{}).as<double>()).as<float>();
}

}  // namespace sundog
