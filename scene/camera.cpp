#include "scene/camera.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/error.h"
#include "core/transform.h"

namespace sundog {

Camera::Window Camera::window_for(int width, int height) const {
  constexpr double half_turn = std::numbers::pi;
  if (window) return *window;
  if (is_panorama) return {-half_turn, half_turn, -half_turn / 2, half_turn / 2};
  if (!intrinsics) {
    Window view = default_window((1 - spare_width) * width / height);
    view.right += (view.right - view.left) * spare_width / (1 - spare_width);
    return view;
  }
  const auto [fx, fy, cx, cy] = *intrinsics;
  const double columns = calibrated_width > 0 ? calibrated_width : width,
               rows = calibrated_width > 0 ? calibrated_height : height;
  return {-(cx + 0.5) / fx, (columns - 0.5 - cx) / fx, (cy + 0.5 - rows) / fy, (cy + 0.5) / fy};
}

double Camera::window_scale() const {
  if (intrinsics || is_panorama) return 1;
  if (fisheye_degrees > 0) return radians(fisheye_degrees) / 2;
  return orthographic_size > 0 ? orthographic_size / 2 : std::tan(radians(fov_degrees) / 2);
}

void Camera::make_perspective() {
  orthographic_size = fisheye_degrees = 0;
  is_panorama = false;
  window.reset();
  intrinsics.reset();
  calibrated_width = calibrated_height = 0;
  distortion.clear();
}

void check_projection(const Camera& camera) {
  const bool has_lens = camera.intrinsics || camera.fisheye_degrees > 0 || !camera.distortion.empty();
  if (camera.orthographic_size > 0 && (has_lens || camera.is_panorama))
    fail("ortho: an orthographic camera has no intrinsics, distortion, fisheye or panorama");
  if (camera.is_panorama && has_lens) fail("panorama: a panorama has no intrinsics, distortion or fisheye");
  const size_t count = camera.distortion.size();
  if (camera.fisheye_degrees > 0 && count > 4) fail("distortion: a fisheye has four coefficients, not {}", count);
  if (count > 12) fail("distortion: a tilted sensor is not supported, so there are at most 12 coefficients");
  if (camera.calibrated_width > 0 && !camera.intrinsics) fail("intrinsics-size: there are no intrinsics");
}

void set_opencv_pose(Camera& camera, std::span<const double> world_to_camera) {
  const std::span<const double> m = world_to_camera;
  if (m.size() != 12 &&
      (m.size() != 16 || std::abs(m[12]) + std::abs(m[13]) + std::abs(m[14]) + std::abs(m[15] - 1) > 1e-5))
    fail("expected three rows of four numbers, and perhaps 0, 0, 0, 1 after them");
  const Transform map{{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
  const double error = length(cross(map.x, map.y) - map.z) + length(cross(map.y, map.z) - map.x) +
                       std::abs(length(map.y) - 1) + std::abs(length(map.x) - 1);
  if (!(error < 0.01 && length(map.origin) < 1e30))
    fail("expected a finite rotation and translation, without scale or mirroring");
  const Transform to_world = inverse(map);
  camera.is_placed = true;
  camera.eye = to_world.origin;
  camera.target = to_world.origin + to_world.z;
  camera.up = -to_world.y;
  camera.is_left_handed = false;
}

Intrinsics intrinsics_of(const Camera& camera, int width, int height) {
  const auto [left, right, bottom, top] = camera.window_for(width, height);
  const double scale = camera.window_scale(), across = width / (right - left), down = height / (top - bottom);
  return {across / scale, down / scale, -left * across - 0.5, top * down - 0.5};
}

Vec3d direction_at_degrees(double azimuth, double elevation) {
  const double across = std::cos(radians(elevation));
  return {across * std::sin(radians(azimuth)), std::sin(radians(elevation)), across * std::cos(radians(azimuth))};
}

CameraBasis camera_basis(const Camera& camera) {
  const Vec3d view = camera.target - camera.eye;
  const Vec3d forward = length(view) > 0 ? normalize(view) : Vec3d{0, 0, -1};
  Vec3d right = cross(forward, camera.up);
  if (!(length(right) > 1e-9 * length(camera.up))) {
    right = cross(forward, std::abs(forward.z) < 0.9 ? Vec3d{0, 0, forward.y < 0 ? -1.0 : 1.0} : Vec3d{0, 1, 0});
  }
  right = normalize(right);
  return {camera.is_left_handed ? -right : right, cross(right, forward), forward};
}

Camera::Window default_window(double aspect) {
  const double half_width = max(aspect, 1.0), half_height = half_width / aspect;
  return {-half_width, half_width, -half_height, half_height};
}

void frame_points(Camera& camera, std::span<const Vec3d> points, double aspect) {
  constexpr double margin = 1.15;
  const auto [right, up, forward] = camera_basis(camera);
  const Transform to_world{right, up, forward, {}};
  Boxd box;
  for (const Vec3d& point : points) box.grow(to_world.transposed(point));
  const Camera::Window window = default_window(aspect);
  const double slope = std::tan(radians(camera.fov_degrees) / 2) / margin;
  double distance = 0;
  for (const Vec3d& point : points) {
    const Vec3d offset = to_world.transposed(point) - box.center();
    const double reach = max(std::abs(offset.x) / window.right, std::abs(offset.y) / window.top);
    distance = max(distance, reach / slope - margin * offset.z);
  }
  camera.is_placed = true;
  camera.target = box.empty() ? Vec3d{} : to_world.vector(box.center());
  camera.eye = camera.target - forward * (distance > 0 ? distance : 1);
}

/// Along each of the image's axes, the two planes of the frustum that touch the points meet where the eye may be.
void frame_points_tightly(Camera& camera, std::span<const Vec3d> points, double aspect, double margin) {
  frame_points(camera, points, aspect);
  if (points.empty()) return;
  const auto [right, up, forward] = camera_basis(camera);
  const Transform to_world{right, up, forward, camera.target};
  const Camera::Window window = default_window(aspect);
  std::vector<Vec3d> seen(points.size());
  std::ranges::transform(points, seen.begin(), [&](Vec3d point) { return to_world.transposed(point - camera.target); });
  const auto touching = [&](int axis, double slope) {
    double high = -infinity, low = infinity;
    for (const Vec3d& point : seen) {
      high = max(high, point[axis] - slope * point.z);
      low = min(low, point[axis] + slope * point.z);
    }
    return std::pair((high + low) / 2, (low - high) / (2 * slope));
  };
  const double slope = std::tan(radians(camera.fov_degrees) / 2) * (1 - 2 * margin);
  const auto [x, depth_x] = touching(0, slope * window.right);
  const auto [y, depth_y] = touching(1, slope * window.top);
  Vec3d eye{x, y, min(depth_x, depth_y)};
  if (!std::ranges::all_of(seen, [&](Vec3d point) { return point.z > eye.z; })) return;  // a point or a line
  // The other axis has room to spare, which is shared evenly in the image.
  const int loose = depth_x < depth_y ? 1 : 0;
  for (int round = 0; round < 4; ++round) {
    double widest = 1e-9;
    for (const Vec3d& point : seen) widest = max(widest, std::abs(point[loose] - eye[loose]) / (point.z - eye.z));
    eye.set(loose, touching(loose, widest).first);
  }
  if (camera.orthographic_size > 0) eye = {0, 0, eye.z};
  camera.eye = to_world.point(eye);
  camera.target = to_world.point({eye.x, eye.y, 0});
}

CameraView make_camera_view(const Camera& camera, int width, int height, Vec3d origin, const Boxd& bounds) {
  const auto [right, up, forward] = camera_basis(camera);
  const Optics optics = camera.is_panorama                                        ? Optics::Panorama
                        : camera.fisheye_degrees > 0                              ? Optics::Fisheye
                        : camera.orthographic_size > 0                            ? Optics::Orthographic
                        : std::ranges::any_of(camera.distortion, std::identity()) ? Optics::Distorted
                                                                                  : Optics::Perspective;
  std::array<float, sizeof(Distortion) / sizeof(float)> coefficients{};
  std::copy_n(camera.distortion.begin(), min(camera.distortion.size(), coefficients.size()), coefficients.begin());
  const double scale = camera.window_scale();
  const Camera::Window window = camera.window_for(width, height);
  const double focus = camera.focus_distance > 0 ? camera.focus_distance : length(camera.target - camera.eye);
  const bool can_skip = !bounds.empty() && camera.medium == no_index && optics < Optics::Fisheye;
  const double depth = can_skip ? max(dot(bounds.center() - camera.eye, forward) - 2 * length(bounds.size()), 0.0) : 0;
  const auto narrow = [](double value) { return static_cast<float>(value); };
  return {.start = (camera.eye - origin + forward * depth).as<float>(),
          .axes = {right.as<float>(), up.as<float>(), forward.as<float>()},
          .top_left = {narrow(window.left * scale), narrow(window.top * scale)},
          .pixel_step = {narrow((window.right - window.left) * scale / width),
                         narrow((window.bottom - window.top) * scale / height)},
          .start_depth = narrow(depth),
          .lens_radius = narrow(camera.lens_radius),
          .inverse_focus = focus > 0 ? narrow(1 / focus) : 0,
          .optics = optics,
          .medium = camera.medium,
          .distortion = std::bit_cast<Distortion>(coefficients),
          .widest_angle = narrow(radians(camera.fisheye_degrees) / 2)};
}

Transform camera_pose(const Camera& camera) {
  const auto [right, up, forward] = camera_basis(camera);
  return {right, up, -forward, camera.eye};
}

Camera camera_after(Camera camera, double frames) {
  if (camera.motion) {
    const Transform pose = std::exchange(camera.motion, nullptr)->moved(camera_pose(camera), frames);
    camera.target = pose.origin - normalize(pose.z) * length(camera.target - camera.eye);
    camera.eye = pose.origin;
    camera.up = pose.y;
  }
  camera.eye += std::exchange(camera.eye_velocity, {}) * frames;
  camera.target += std::exchange(camera.target_velocity, {}) * frames;
  return camera;
}

}  // namespace sundog
