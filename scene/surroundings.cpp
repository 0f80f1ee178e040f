#include "scene/surroundings.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "core/parallel.h"

namespace sundog {
namespace {

/// The searches are by brute force, so larger scenes are left as they are.
constexpr size_t max_searched_shapes = 1 << 20, max_probed_triangles = 1 << 24;
constexpr size_t probe_count = 48;

struct BoundedShape {
  ShapePlace place;
  const Shape* shape;
  Transform to_world;
  Boxd bounds;
};

std::vector<BoundedShape> bounded_shapes(const Scene& scene, size_t first_instance) {
  std::vector<BoundedShape> all;
  std::map<const Mesh*, Boxd> own_bounds;
  for (const Instance& instance : std::span(scene.instances).subspan(first_instance)) {
    const std::vector<Shape>& shapes = scene.objects[instance.object].shapes;
    if (all.size() + shapes.size() > max_searched_shapes) return {};
    for (uint32_t i = 0; i < shapes.size(); ++i) {
      const Mesh* mesh = shapes[i].mesh.get();
      const Transform placed = instance.to_world * shapes[i].to_object;
      if (mesh == nullptr || !is_invertible(placed) || shapes[i].appearance.is_invisible()) continue;
      const auto [own, is_new] = own_bounds.try_emplace(mesh);
      for (uint32_t vertex = 0; is_new && vertex < mesh->positions.size(); ++vertex) {
        if (is_finite(mesh->position(vertex))) own->second.grow(mesh->position(vertex));
      }
      if (!own->second.empty())
        all.push_back({{instance.object, i}, &shapes[i], placed, transformed(own->second, placed)});
    }
  }
  return all;
}

Boxd joint_bounds(std::span<const BoundedShape> shapes) {
  Boxd bounds;
  for (const BoundedShape& one : shapes) bounds.grow(one.bounds);
  return bounds;
}

double distance_to_box(const Boxd& box, Vec3d point) { return length(point - min(max(point, box.low), box.high)); }

bool is_self_lit(const Scene& scene, const Shape& shape) {
  const Material& material = scene.materials[shape.appearance.material];
  return shape.appearance.emits() || (material.kind == MaterialKind::Principled && material.principled.is_unlit);
}

/// A spiral that covers the sphere evenly, from the top down.
Vec3d probe_direction(size_t index) {
  const auto turn = static_cast<double>(index);
  const double y = 1 - (2 * turn + 1) / probe_count, radius = std::sqrt(1 - y * y), angle = 2.399963 * turn + 0.3;
  return {radius * std::cos(angle), y, radius * std::sin(angle)};
}

/// The distances to the nearest face of each kind.
struct ProbeHits {
  double front = infinity, back = infinity;
};

ProbeHits probe_shape(const BoundedShape& target, Vec3d from, Vec3d direction) {
  ProbeHits hits;
  const Vec3d to_center = target.bounds.center() - from;
  if (length(to_center - direction * max(dot(to_center, direction), 0.0)) > length(target.bounds.size()) / 2)
    return hits;
  const Transform to_own = inverse(target.to_world);
  const Vec3d start = to_own.point(from), way = to_own.vector(direction);
  const Mesh& mesh = *target.shape->mesh;
  for (const Triangle& triangle : mesh.triangles) {
    const Vec3d a = mesh.position(triangle.x) - start, b = mesh.position(triangle.y) - start,
                c = mesh.position(triangle.z) - start;
    const Vec3d sides{dot(way, cross(a, b)), dot(way, cross(b, c)), dot(way, cross(c, a))};
    if (min_component(sides) < 0 && max_component(sides) > 0) continue;
    const double facing = sides.x + sides.y + sides.z, distance = dot(a, cross(b, c)) / facing;
    double& nearest = facing < 0 ? hits.front : hits.back;
    if (distance > 0) nearest = min(nearest, distance);
  }
  return hits;
}

}  // namespace

std::optional<ShapePlace> find_sky_dome(const Scene& scene, size_t first_instance) {
  std::vector<BoundedShape> rest = bounded_shapes(scene, first_instance);
  if (rest.size() < 2) return std::nullopt;
  const auto largest =
      std::ranges::max_element(rest, {}, [](const BoundedShape& one) { return length(one.bounds.size()); });
  const BoundedShape dome = *largest;
  rest.erase(largest);
  const Boxd subject = joint_bounds(rest);
  const double least_distance = 4 * length(subject.size());
  if (min_component(dome.bounds.size()) < least_distance) return std::nullopt;
  const bool is_picture = is_self_lit(scene, *dome.shape), shows_back = is_picture && !dome.shape->is_one_sided;
  double nearest = infinity, farthest = 0;
  for (size_t i = 0; i < probe_count / 3; ++i) {  // upwards, since it may be half a sphere
    const auto [front, back] = probe_shape(dome, subject.center(), probe_direction(i));
    const double distance = min(front, back);
    // A shell with a face on the outside is a thing in its own right.
    if (!is_finite(distance) || distance < least_distance || (is_finite(back) && !shows_back)) return std::nullopt;
    nearest = min(nearest, distance);
    farthest = max(farthest, distance);
  }
  // A box that takes light is a room.
  return farthest < nearest * (is_picture ? 2.5 : 1.2) ? std::optional(dome.place) : std::nullopt;
}

std::vector<ShapePlace> find_bulbs(const Scene& scene, size_t first_instance, std::span<const PointLight> lights) {
  const std::vector<BoundedShape> shapes = bounded_shapes(scene, first_instance);
  const double largest = length(joint_bounds(shapes).size()) / 3;
  std::vector<ShapePlace> bulbs;
  for (const BoundedShape& one : shapes) {
    const double size = length(one.bounds.size());
    const auto is_near = [&](const PointLight& light) {
      return distance_to_box(one.bounds, light.position) < size / 2;
    };
    if (size < largest && is_self_lit(scene, *one.shape) && std::ranges::any_of(lights, is_near))
      bulbs.push_back(one.place);
  }
  return bulbs;
}

std::optional<double> room_radius(const Scene& scene, size_t first_instance, Vec3d eye) {
  std::vector<BoundedShape> walls = bounded_shapes(scene, first_instance);
  std::erase_if(walls, [&scene](const BoundedShape& one) {
    const Appearance& look = one.shape->appearance;
    return look.is_cut_out() || is_self_lit(scene, *one.shape) ||
           scene.materials[look.material].principled.transmission.value > 0;
  });
  size_t triangles = 0;
  for (const BoundedShape& wall : walls) triangles += wall.shape->mesh->triangles.size();
  if (walls.empty() || triangles > max_probed_triangles || distance_to_box(joint_bounds(walls), eye) > 0)
    return std::nullopt;
  std::vector<double> distances(probe_count, infinity);
  std::atomic<bool> is_open = false;
  parallel_for(probe_count, [&](size_t i) {
    for (const BoundedShape& wall : walls) {
      if (is_open) return;
      const auto [front, back] = probe_shape(wall, eye, probe_direction(i));
      distances[i] = min(distances[i], wall.shape->is_one_sided ? front : min(front, back));
    }
    if (!is_finite(distances[i])) is_open = true;
  });
  if (is_open) return std::nullopt;
  std::ranges::sort(distances);
  return distances[probe_count / 3];
}

}  // namespace sundog
