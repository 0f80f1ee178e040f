#include "core/transform.h"

namespace sundog {

Transform translation(Vec3d offset) { return {.origin = offset}; }

Transform scaling(Vec3d factors) { return {.x = {factors.x, 0, 0}, .y = {0, factors.y, 0}, .z = {0, 0, factors.z}}; }

Transform rotation(double degrees, Vec3d axis) {
  const Vec3d unit = normalize(axis);
  const double cosine = std::cos(radians(degrees)), sine = std::sin(radians(degrees));
  const auto turn = [&](Vec3d v) { return v * cosine + cross(unit, v) * sine + unit * (dot(unit, v) * (1 - cosine)); };
  return {.x = turn({1, 0, 0}), .y = turn({0, 1, 0}), .z = turn({0, 0, 1})};
}

Transform euler_rotation(Vec3d degrees) {
  return rotation(degrees.z, {0, 0, 1}) * rotation(degrees.y, {0, 1, 0}) * rotation(degrees.x, {1, 0, 0});
}

Vec3d euler_degrees(const Transform& turn) {
  const double level = std::hypot(turn.x.x, turn.x.y), pitch = std::atan2(-turn.x.z, level);
  // At a pole, the first and the last turn are about one axis.
  const Vec3d angles = level < 1e-9 ? Vec3d{std::atan2(-turn.z.y, turn.y.y), pitch, 0}
                                    : Vec3d{std::atan2(turn.y.z, turn.z.z), pitch, std::atan2(turn.x.y, turn.x.x)};
  return angles * (180 / std::numbers::pi);
}

Transform rotation_to(Vec3d up) {
  const Vec3d axis = cross({0, 1, 0}, up);
  return rotation(std::atan2(length(axis), up.y) * 180 / std::numbers::pi, length(axis) > 0 ? axis : Vec3d{0, 0, 1});
}

Transform inverse(const Transform& transform) { return inverted(transform); }

bool is_invertible(const Transform& transform) {
  const double volume = length(transform.x) * length(transform.y) * length(transform.z);
  return is_finite(volume) && is_finite(transform.origin) && std::abs(transform.determinant()) > 1e-9 * volume;
}

bool is_similarity(const Transform& transform) {
  const auto& [x, y, z, origin] = transform;
  const double scale = dot(x, x);
  const Vec3d skew{dot(x, y), dot(y, z), dot(z, x)}, stretch{0, dot(y, y) - scale, dot(z, z) - scale};
  return max_component(max(abs(skew), abs(stretch))) <= 1e-5 * scale;  // matrices in files have about six digits
}

Boxd transformed(const Boxd& box, const Transform& transform) {
  Boxd result;
  if (box.empty()) return result;
  for (int corner = 0; corner < 8; ++corner) result.grow(transform.point(box.corner(corner)));
  return result;
}

}  // namespace sundog
