#include "scene/flat/freed_medium.h"

#include <algorithm>

namespace sundog {
namespace {

/// From the unit cube to a mesh that is a box along its own axes, closed and wound outward.
std::optional<Transform> as_box(const Mesh& mesh) {
  if (mesh.triangles.size() != 12 || !mesh.normals.empty()) return std::nullopt;
  Boxd box;
  for (uint32_t vertex = 0; vertex < mesh.positions.size(); ++vertex) box.grow(mesh.position(vertex));
  if (!(min_component(box.size()) > 0)) return std::nullopt;
  // Two triangles cover a face if the corners that they leave out are opposite.
  std::array<std::vector<Vec3d>, 6> left_out;
  for (const Triangle& triangle : mesh.triangles) {
    std::array<Vec3d, 3> corners{};  // from -1 to 1
    for (int i = 0; i < 3; ++i) {
      corners[i] = (mesh.position(triangle[i]) - box.low) / box.size() * 2 - splat(1.0);
      if (!(abs(corners[i]) == splat(1.0))) return std::nullopt;
    }
    const Vec3d normal = cross(corners[1] - corners[0], corners[2] - corners[0]) / 4;
    if (sum(abs(normal)) != 1 || dot(normal, corners[0]) != 1) return std::nullopt;
    left_out[2 * largest_axis(abs(normal)) + (sum(normal) > 0 ? 1 : 0)].push_back(normal * 3 - corners[0] - corners[1] -
                                                                                  corners[2]);
  }
  const bool is_closed =
      std::ranges::all_of(left_out, [](const auto& face) { return face.size() == 2 && face[0] == -face[1]; });
  return is_closed ? std::optional(box_transform(box)) : std::nullopt;
}

}  // namespace

std::optional<FreedMedium> free_wrapped_grid(const Scene& scene) {
  const Shape* wrapper = nullptr;
  const Instance* placement = nullptr;
  if (std::ranges::none_of(scene.media, [](const Medium& medium) { return medium.grid && !medium.is_free; }))
    return std::nullopt;
  for (const Instance& instance : scene.instances) {
    for (const Shape& shape : scene.objects[instance.object].shapes) {
      if (shape.appearance.media.inside == shape.appearance.media.outside) continue;
      if (wrapper != nullptr) return std::nullopt;
      wrapper = &shape;
      placement = &instance;
    }
  }
  if (wrapper == nullptr) return std::nullopt;
  const auto [inside, outside] = wrapper->appearance.media;
  const Transform to_world = placement->to_world * wrapper->to_object;
  if (outside != no_index || !scene.media[inside].grid || wrapper->is_flipped || wrapper->appearance.fill != no_index ||
      scene.materials[wrapper->appearance.material].kind != MaterialKind::Boundary || !is_invertible(to_world))
    return std::nullopt;
  const std::optional<Transform> box = wrapper->mesh ? as_box(*wrapper->mesh) : std::nullopt;
  if (wrapper->mesh && !box) return std::nullopt;

  const Transform to_wrapper = inverse(box ? to_world * *box : to_world);
  const auto is_within = [&](Vec3d world_point) {
    const Vec3d point = to_wrapper.point(world_point);
    return box ? max_component(abs(point - splat(0.5))) <= 0.5 : length(point) <= wrapper->radius;
  };
  // A camera that is not in the medium that surrounds it sees what no free volume can show.
  if (scene.camera && scene.camera->is_placed &&
      scene.camera->medium != (is_within(scene.camera->medium_anchor.value_or(scene.camera->eye)) ? inside : no_index))
    return std::nullopt;
  Medium medium = scene.media[inside];
  if (!std::ranges::all_of(medium.grid->outline(),
                           [&](Vec3d point) { return is_within(medium.grid_to_world().point(point)); }) ||
      !medium.transfer.empty()) {
    if (!box || medium.clip) return std::nullopt;
    medium.clip = inverse(medium.to_world) * to_world * *box;
  }
  medium.is_free = true;
  FreedMedium freed{scene, inside};
  freed.scene.media[inside] = std::move(medium);
  // Emptied rather than removed, so that the other shapes keep their places.
  freed.scene.objects[placement->object]
      .shapes[static_cast<size_t>(wrapper - scene.objects[placement->object].shapes.data())]
      .mesh = std::make_shared<Mesh>();
  return freed;
}

}  // namespace sundog
