#include "scene/lamps.h"

namespace sundog {

void add_area_light(Scene& scene, const Transform& pose, Vec2 size, Rgb radiance, Visibility visibility) {
  // The same every time, so that a commit sees that it has not changed.
  static const std::shared_ptr<const Mesh> square = [] {
    Mesh mesh = quad_mesh({-0.5, 0.5, 0}, {1, 0, 0}, {0, -1, 0});
    mesh.has_twin.assign(mesh.triangles.size(), 1);
    return std::make_shared<Mesh>(std::move(mesh));
  }();
  scene.add_shapes({{.mesh = square,
                     .to_object = scaling({size.x, size.y, 1}),
                     .appearance = {append(scene.materials, diffuse_material(constant(gray(0)))), {constant(radiance)}},
                     .source = "an area light",
                     .visibility = visibility,
                     .is_lamp = true}});
  scene.instances.back().to_world = pose;
  scene.instances.back().tag = tag_named("light");
}

Transform aimed_pose(Vec3d position, Vec3d direction, Vec3d up) {
  const CameraBasis basis = camera_basis({.eye = {}, .target = direction, .up = up});
  return {basis.right, basis.up, -basis.forward, position};
}

void add_studio_lights(Scene& scene, std::span<const StudioLight> lights, const Boxd& subject, const Transform& axes) {
  const double radius = subject.empty() ? 1 : max(length(subject.size()) / 2, 1e-12), distance = 4 * radius;
  for (const StudioLight& light : lights) {
    const Vec3d way = axes.vector(direction_at_degrees(light.azimuth_degrees, light.elevation_degrees));
    // The form factor of a square, from a point on its axis.
    const double half = light.size * radius, sine = half / std::hypot(half, distance);
    const double form_factor = 4 / std::numbers::pi * sine * std::atan(sine);
    const auto side = static_cast<float>(2 * half);
    add_area_light(scene, aimed_pose((subject.empty() ? Vec3d{} : subject.center()) + way * distance, -way, axes.y),
                   {side, side}, light.color * static_cast<float>(light.intensity / form_factor), {.is_seen = false});
  }
}

}  // namespace sundog
