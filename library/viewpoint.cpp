#include "library/viewpoint.h"

#include <algorithm>

#include "core/image.h"
#include "formats/cameras/camera_file.h"
#include "library/arguments.h"

namespace sundog {
namespace {

Point to_point(Vec3d v) { return {v.x, v.y, v.z}; }

Vec3d checked_vector(const char* name, const Point& p) {
  if (!(std::abs(p[0]) + std::abs(p[1]) + std::abs(p[2]) < 1e30)) fail("{}: expected three finite numbers", name);
  return {p[0], p[1], p[2]};
}

}  // namespace

Viewpoint viewpoint_of(const Camera& camera) {
  return {to_point(camera.eye),     to_point(camera.target), to_point(camera.up),  camera.fov_degrees,
          camera.orthographic_size, camera.lens_radius,      camera.focus_distance};
}

Camera with_viewpoint(Camera camera, const Viewpoint& viewpoint) {
  const Vec3d eye = checked_vector("eye", viewpoint.eye);
  if (!(std::exchange(camera.eye, eye) == eye)) {
    camera.motion = nullptr;
    camera.eye_velocity = camera.target_velocity = {};
  }
  camera.target = checked_vector("target", viewpoint.target);
  camera.up = checked_vector("up", viewpoint.up);
  camera.fov_degrees = checked_number("fov_degrees", viewpoint.fov_degrees, min_fov_degrees, max_fov_degrees);
  camera.orthographic_size = checked_number("orthographic_size", viewpoint.orthographic_size, 0, 1e30);
  camera.lens_radius = checked_number("lens_radius", viewpoint.lens_radius, 0, 1e30);
  camera.focus_distance = checked_number("focus_distance", viewpoint.focus_distance, 0, 1e30);
  return camera;
}

View view_of(const Camera& camera) {
  View view{viewpoint_of(camera),    {},
            camera.calibrated_width, camera.calibrated_height,
            camera.distortion,       camera.fisheye_degrees,
            camera.is_panorama,      camera.image_name};
  if (const auto& k = camera.intrinsics) view.intrinsics = {k->fx, k->fy, k->cx, k->cy};
  return view;
}

Camera with_view(const Camera& camera, const View& view) {
  Camera own = with_viewpoint({.is_placed = true,
                               .eye = camera.eye,
                               .medium_anchor = camera.medium_anchor,
                               .medium = camera.medium,
                               .motion = camera.motion,
                               .eye_velocity = camera.eye_velocity,
                               .target_velocity = camera.target_velocity},
                              view.viewpoint);
  if (own.eye == own.target) fail("target: it must not be at the eye");
  if (own.up == Vec3d{}) fail("up: it must not be zero");
  if (const std::vector<double>& k = view.intrinsics; !k.empty()) {
    if (k.size() != 4) fail("intrinsics: expected fx, fy, cx and cy");
    for (size_t i = 0; i < k.size(); ++i) checked_number("intrinsics", k[i], i < 2 ? 1e-3 : -1e12, 1e12);
    own.intrinsics = {k[0], k[1], k[2], k[3]};
    if (view.width != 0 || view.height != 0) require_image_size(view.width, view.height, "size");
    own.calibrated_width = view.width;
    own.calibrated_height = view.height;
  }
  if (std::ranges::count(std::array<size_t, 5>{0, 4, 5, 8, 12}, view.distortion.size()) == 0)
    fail("distortion: expected 4, 5, 8 or 12 coefficients, not {}", view.distortion.size());
  for (const double value : view.distortion) own.distortion.push_back(checked_number("distortion", value, -1e12, 1e12));
  own.fisheye_degrees = checked_number("fisheye_degrees", view.fisheye_degrees, 0, 360);
  own.is_panorama = view.is_panorama;
  own.image_name = view.image_name;
  check_projection(own);
  return own;
}

Pose pose_of(const Transform& transform) {
  const auto& [x, y, z, origin] = transform;
  return {x.x, y.x, z.x, origin.x, x.y, y.y, z.y, origin.y, x.z, y.z, z.z, origin.z, 0, 0, 0, 1};
}

Transform transform_of(const Pose& m) {
  if (!(m[12] == 0 && m[13] == 0 && m[14] == 0 && m[15] == 1))
    refuse("pose: the last row must be 0, 0, 0, 1; the matrix is given row by row");
  return {{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
}

std::vector<View> View::read(const std::filesystem::path& path, std::vector<std::string>& warnings, int columns,
                             int rows) {
  Warnings found;
  std::vector<View> views;
  std::ranges::transform(read_cameras(path, {columns, rows}, found), std::back_inserter(views), view_of);
  std::ranges::move(found.list(), std::back_inserter(warnings));
  return views;
}

Pose View::world_to_camera() const {
  const Camera camera = on_arguments([this] { return with_viewpoint({}, viewpoint); });
  const auto [right, up, forward] = camera_basis(camera);
  return pose_of(inverse({right, -up, forward, camera.eye}));
}

void View::set_world_to_camera(const Pose& pose) {
  Camera camera;
  try {
    set_opencv_pose(camera, pose);
  } catch (const Error& error) {
    refuse("world_to_camera: {}", error.what());
  }
  viewpoint.eye = to_point(camera.eye);
  viewpoint.target = to_point(camera.target);
  viewpoint.up = to_point(camera.up);
}

std::array<double, 4> View::intrinsics_for(int columns, int rows) const {
  const auto [fx, fy, cx, cy] = intrinsics_of(on_arguments([this] { return with_view({}, *this); }), columns, rows);
  return {fx, fy, cx, cy};
}

void View::check() const {
  on_arguments([this] { return with_view({}, *this); });
}

}  // namespace sundog
