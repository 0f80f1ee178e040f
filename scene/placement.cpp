#include "scene/placement.h"

#include <utility>

namespace sundog {
namespace {

float mean_scale(const Transform& transform) {
  return static_cast<float>(std::cbrt(std::abs(transform.determinant())));
}

void move_camera(Camera& camera, const Transform& transform) {
  const double scale = std::cbrt(std::abs(transform.determinant()));
  camera.eye = transform.point(camera.eye);
  camera.target = transform.point(camera.target);
  camera.up = transform.vector(camera.up);
  for (Vec3d* velocity : {&camera.eye_velocity, &camera.target_velocity}) *velocity = transform.vector(*velocity);
  if (camera.medium_anchor) camera.medium_anchor = transform.point(*camera.medium_anchor);
  for (double* distance : {&camera.orthographic_size, &camera.lens_radius, &camera.focus_distance}) *distance *= scale;
}

/// A copy of the chain at `first`, with the first factor of each product scaled.
uint32_t scaled_chain(std::vector<Texture>& textures, uint32_t first, float scale) {
  const auto copy = static_cast<uint32_t>(textures.size());
  for (Link link = Link::Plus; link != Link::None; link = textures.back().mapping.link) {
    Texture texture = textures[first++];
    if (link == Link::Plus) texture.mapping.scale *= scale;
    textures.push_back(texture);
  }
  return copy;
}

}  // namespace

void move_medium(Medium& medium, const Transform& transform) {
  const float scale = mean_scale(transform);
  medium.to_world = transform * medium.to_world;
  medium.properties.extinction *= 1 / scale;
  medium.fire.intensity /= scale;
}

void move_light(PointLight& light, const Transform& transform) {
  light.position = transform.point(light.position);
  light.direction = transform.vector(light.direction);
  light.intensity *= square(mean_scale(transform));
}

void move_content(Scene& scene, const Mark& mark, const Transform& transform) {
  const float scale = mean_scale(transform);
  for (Instance& instance : since(scene.instances, mark.instances)) instance.to_world = transform * instance.to_world;
  for (Material& material : since(scene.materials, mark.materials)) {
    if (material.bump_map != no_index) material.bump_map = scaled_chain(scene.textures, material.bump_map, scale);
    if (material.kind != MaterialKind::Principled) continue;
    material.principled.absorption *= 1 / scale;
    material.principled.subsurface_radius *= scale;
  }
  for (Medium& medium : since(scene.media, mark.media)) move_medium(medium, transform);
  for (PointLight& light : since(scene.point_lights, mark.point_lights)) move_light(light, transform);
  for (DistantLight& light : since(scene.distant_lights, mark.distant_lights))
    light.towards_light = transform.vector(light.towards_light);
  for (auto& [name, camera] : since(scene.cameras, mark.cameras)) move_camera(camera, transform);
}

void with_moved_view(Scene& scene, const Transform& transform, const std::function<void()>& add) {
  const std::optional<Camera> camera = std::exchange(scene.camera, std::nullopt);
  std::optional<Environment> environment = std::exchange(scene.environment, std::nullopt);
  const std::optional<double> outer_level = std::exchange(scene.settings.ground_level, std::nullopt);
  add();
  std::optional<double>& level = scene.settings.ground_level;
  const Vec3d up = normalize(scene.up);
  const bool stays_level = dot(normalize(transform.vector(up)), up) > 1 - 1e-9;
  level = level && stays_level ? dot(transform.point(up * *level), up) : outer_level;
  if (scene.camera) move_camera(*scene.camera, transform);
  if (scene.environment) scene.environment->transform(transform);
  if (!scene.camera) scene.camera = camera;
  if (!scene.environment) scene.environment = std::move(environment);
}

}  // namespace sundog
