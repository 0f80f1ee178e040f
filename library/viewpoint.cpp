#include "library/viewpoint.h"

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
  camera.eye = checked_vector("eye", viewpoint.eye);
  camera.target = checked_vector("target", viewpoint.target);
  camera.up = checked_vector("up", viewpoint.up);
  camera.fov_degrees = checked_number("fov_degrees", viewpoint.fov_degrees, min_fov_degrees, max_fov_degrees);
  camera.orthographic_size = checked_number("orthographic_size", viewpoint.orthographic_size, 0, 1e30);
  camera.lens_radius = checked_number("lens_radius", viewpoint.lens_radius, 0, 1e30);
  camera.focus_distance = checked_number("focus_distance", viewpoint.focus_distance, 0, 1e30);
  return camera;
}

}  // namespace sundog
