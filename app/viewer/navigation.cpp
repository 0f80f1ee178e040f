#include "app/viewer/navigation.h"

namespace sundog {
namespace {

constexpr double degrees_per_drag = 180, dolly_factor = 0.85;

double pivot_distance(const Camera& camera) { return length(camera.target - camera.eye); }
double slope(const Camera& camera) { return std::tan(radians(camera.fov_degrees) / 2); }

void slide(Camera& camera, Vec3d offset) {
  camera.eye += offset;
  camera.target += offset;
}

}  // namespace

double view_size(const Camera& camera, std::optional<Vec3d> point) {
  const double depth = point ? dot(*point - camera.eye, camera_basis(camera).forward) : pivot_distance(camera);
  return camera.orthographic_size > 0 ? camera.orthographic_size : 2 * slope(camera) * depth;
}

void orbit(Camera& camera, Vec3d pole, Vec2 drag) {
  const auto [right, up, forward] = camera_basis(camera);
  const double handedness = camera.is_left_handed ? -1 : 1, upright = dot(up, pole) < 0 ? -1 : 1;
  const Transform turn = rotation(-handedness * upright * degrees_per_drag * drag.x, pole) *
                         rotation(-handedness * degrees_per_drag * drag.y, right);
  camera.eye = camera.target + turn.vector(camera.eye - camera.target);
  camera.up = normalize(turn.vector(up));
  // A level camera keeps the world's up, so that it does not roll when it is moved by other means.
  if (std::abs(dot(right, pole)) < 1e-9 && dot(camera.up, pole) > 0.01) camera.up = pole;
}

void pan(Camera& camera, Vec2 drag) {
  const CameraBasis basis = camera_basis(camera);
  slide(camera, (basis.up * drag.y - basis.right * drag.x) * view_size(camera));
}

void dolly(Camera& camera, double steps, double scene_size) {
  const double factor = std::pow(dolly_factor, steps);
  const auto limited = [scene_size](double distance) { return clamp(distance, 1e-6 * scene_size, 1e5 * scene_size); };
  if (camera.orthographic_size > 0) {
    camera.orthographic_size = limited(camera.orthographic_size * factor);
  } else {
    camera.eye = camera.target - camera_basis(camera).forward * limited(pivot_distance(camera) * factor);
  }
}

void fly(Camera& camera, Vec3d way) {
  const auto [right, up, forward] = camera_basis(camera);
  slide(camera, combine(right, up, forward, way));
}

void set_pivot(Camera& camera, Vec3d point) {
  const Vec3d forward = camera_basis(camera).forward;
  const double depth = dot(point - camera.eye, forward);
  if (!(depth > 0)) return;
  camera.target = point;
  camera.eye = point - forward * depth;
}

void pan_to(Camera& camera, Vec3d point) { slide(camera, point - camera.target); }

void frame(Camera& camera, std::span<const Vec3d> points, double aspect) {
  if (points.empty()) return;
  frame_points(camera, points, aspect);

  if (camera.orthographic_size > 0) camera.orthographic_size = 2 * slope(camera) * pivot_distance(camera);
}

void view_from(Camera& camera, const Transform& axes, Vec3d side) {
  camera.eye = camera.target + axes.vector(side) * pivot_distance(camera);
  camera.up = side.y == 0 ? axes.y : axes.z * -side.y;
}

void set_orthographic(Camera& camera, bool is_on) {
  const double size = view_size(camera);
  camera.orthographic_size = is_on ? size : 0;
  if (!is_on) camera.eye = camera.target - camera_basis(camera).forward * (size / (2 * slope(camera)));
}

Ray3d ray_through(const Camera& camera, Vec2 seen) {
  const auto [right, up, forward] = camera_basis(camera);
  const Vec3d across = right * seen.x + up * seen.y;
  return camera.orthographic_size > 0 ? Ray3d{camera.eye + across * (camera.orthographic_size / 2), forward}
                                      : Ray3d{camera.eye, forward + across * slope(camera)};
}

std::optional<Vec2> project(const Camera& camera, Vec3d point) {
  const auto [right, up, forward] = camera_basis(camera);
  const Vec3d offset = point - camera.eye;
  if (!(dot(offset, forward) > 0)) return std::nullopt;
  const double scale = view_size(camera, point) / 2;
  return Vec2{static_cast<float>(dot(offset, right) / scale), static_cast<float>(dot(offset, up) / scale)};
}

}  // namespace sundog
