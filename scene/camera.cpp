#include "scene/camera.h"

#include "core/transform.h"

namespace sundog {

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

CameraView make_camera_view(const Camera& camera, int width, int height, Vec3d origin, const Boxd& bounds) {
  const auto [right, up, forward] = camera_basis(camera);
  const bool is_orthographic = camera.orthographic_size > 0;
  const double scale = is_orthographic ? camera.orthographic_size / 2 : std::tan(radians(camera.fov_degrees) / 2);
  const Camera::Window window = camera.window.value_or(default_window(static_cast<double>(width) / height));
  const double focus = camera.focus_distance > 0 ? camera.focus_distance : length(camera.target - camera.eye);
  const bool can_skip = !bounds.empty() && camera.medium == no_index;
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
          .is_orthographic = is_orthographic,
          .medium = camera.medium};
}

}  // namespace sundog
