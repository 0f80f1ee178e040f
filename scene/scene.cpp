#include "scene/scene.h"

#include <algorithm>
#include <unordered_set>

#include "bvh/layout.h"
#include "core/parallel.h"
#include "scene/patient_axes.h"

namespace sundog {
namespace {

/// Past this many placed triangles, instances are bounded by their object's box rather than point by point.
constexpr uint64_t max_exactly_bounded_triangles = 100'000'000;

constexpr uint64_t max_outline_triangles = 500'000, max_outline_cloud_points = 250'000,
                   max_outline_voxel_points = 2'000'000;

bool is_renderable(Vec3d point) { return is_finite(point) && max_component(abs(point)) <= max_coordinate; }

/// Half the size of the box around a sphere.
Vec3d sphere_reach(double radius, const Transform& transform) {
  const Vec3d squares = transform.x * transform.x + transform.y * transform.y + transform.z * transform.z;
  return Vec3d{std::sqrt(squares.x), std::sqrt(squares.y), std::sqrt(squares.z)} * radius;
}

/// A cloud's points stay round under any transform.
double placed_point_radius(const Mesh& cloud, const Transform& transform) {
  return cloud.point_radius * std::cbrt(std::abs(transform.determinant()));
}

Boxd shape_bounds(const Shape& shape, const Transform& shape_to_world) {
  Boxd bounds;
  const auto grow = [&bounds](Vec3d point) {
    if (is_renderable(point)) bounds.grow(point);
  };
  if (!is_invertible(shape_to_world) || shape.is_lamp) return bounds;
  if (!shape.mesh) {
    const Vec3d reach = sphere_reach(shape.radius, shape_to_world);
    grow(shape_to_world.origin - reach);
    grow(shape_to_world.origin + reach);
    return bounds;
  }
  if (shape.mesh->is_point_cloud()) {
    for (uint32_t i = 0; i < shape.mesh->positions.size(); ++i) grow(shape_to_world.point(shape.mesh->position(i)));
    const Vec3d reach = splat(placed_point_radius(*shape.mesh, shape_to_world));
    return bounds.empty() ? bounds : Boxd{bounds.low - reach, bounds.high + reach};
  }
  std::vector<bool> is_used(shape.mesh->positions.size());
  for (const Triangle& triangle : shape.mesh->triangles)
    is_used[triangle.x] = is_used[triangle.y] = is_used[triangle.z] = true;
  for (uint32_t vertex = 0; vertex < is_used.size(); ++vertex) {
    if (is_used[vertex]) grow(shape_to_world.point(shape.mesh->position(vertex)));
  }
  return bounds;
}

Boxd object_bounds(const Object& object, const Transform& to_world) {
  std::vector<Boxd> boxes(object.shapes.size());
  parallel_for(boxes.size(),
               [&](size_t i) { boxes[i] = shape_bounds(object.shapes[i], to_world * object.shapes[i].to_object); });
  Boxd bounds;
  for (const Boxd& box : boxes) bounds.grow(box);
  return bounds;
}

/// A summary without its bounds, which take a pass over every vertex.
SceneSummary count_primitives(const Scene& scene) {
  SceneSummary summary;
  std::vector<uint64_t> uses(scene.objects.size());
  std::unordered_set<const Mesh*> counted;
  for (const Instance& instance : scene.instances) ++uses[instance.object];
  for (size_t object = 0; object < uses.size(); ++object) {
    for (const Shape& shape : scene.objects[object].shapes) {
      const uint64_t triangles = shape.mesh ? shape.mesh->triangles.size() : 0;
      summary.triangles += triangles * uses[object];
      summary.unique_triangles += uses[object] > 0 && counted.insert(shape.mesh.get()).second ? triangles : 0;
      summary.spheres += (shape.mesh ? shape.mesh->primitives() - triangles : 1) * uses[object];
    }
  }
  return summary;
}

bool has_emitters(const Object& object) {
  return std::ranges::any_of(object.shapes, [](const Shape& shape) { return shape.appearance.emits(); });
}

/// Not so the boundary of a medium, or a light.
bool shows_nothing(const Shape& shape) {
  if (shape.is_lamp || !shape.visibility.is_seen) return true;
  const Appearance& look = shape.appearance;
  const bool is_masked = look.alpha.texture == no_index && look.alpha.value < look.alpha_cutoff;
  return (look.is_invisible() || is_masked) && !look.emits() && look.fill == no_index &&
         look.media.inside == look.media.outside;
}

bool glows(const Medium& medium) {
  return !is_black(medium.properties.emission) || (medium.surface.appearance && medium.surface.appearance->emits());
}

}  // namespace

Mark::Mark(const Scene& scene)
    : materials(scene.materials.size()),
      objects(scene.objects.size()),
      instances(scene.instances.size()),
      media(scene.media.size()),
      point_lights(scene.point_lights.size()),
      distant_lights(scene.distant_lights.size()),
      cameras(scene.cameras.size()),
      placed_files(scene.placed_files.size()) {}

void Scene::add_shapes(std::vector<Shape> shapes) {
  if (!shapes.empty()) instances.push_back({.object = append(objects, {std::move(shapes)})});
}

void Scene::add_camera(const std::string& name, const Camera& view) {
  const auto is_taken = [this](const std::string& wanted) {
    return std::ranges::count(cameras, wanted, &std::pair<std::string, Camera>::first) > 0;
  };
  cameras.emplace_back(is_taken(name) ? fmt::format("{} #{}", name, cameras.size() + 1) : name, view);
}

bool Scene::has_only_volumes() const {
  return std::ranges::all_of(instances, [this](const Instance& instance) {
    return std::ranges::all_of(objects[instance.object].shapes,
                               [](const Shape& shape) { return shape.segment.map != nullptr; });
  });
}

bool Scene::has_lights() const {
  const auto emits = [this](const Instance& instance) { return has_emitters(objects[instance.object]); };
  return environment || !point_lights.empty() || !distant_lights.empty() || std::ranges::any_of(instances, emits) ||
         std::ranges::any_of(media, glows);
}

bool Scene::needs_environment() const {
  std::vector<bool> is_model(objects.size());
  size_t of_models = 0;
  for (const ModelInfo& model : models) {
    std::fill_n(is_model.begin() + static_cast<std::ptrdiff_t>(model.first_object), model.objects, true);
    of_models += model.punctual_lights;
  }
  const auto emits = [&](const Instance& instance) {
    return !is_model[instance.object] && has_emitters(objects[instance.object]);
  };
  return !environment && point_lights.size() + distant_lights.size() == of_models &&
         std::ranges::none_of(instances, emits) && std::ranges::none_of(media, glows);
}

void keep_if_fitting(uint32_t& spectrum, Rgb color, const Scene& scene) {
  if (spectrum >= scene.spectra.size() || !scene.spectra[spectrum]->fits(color)) spectrum = no_index;
}

Material clay_material() { return coated_material(constant(gray(0.75f)), ggx_alpha(0.25f)); }

Shape mesh_shape(Mesh mesh, uint32_t material, const Transform& to_object) {
  return {
      .mesh = std::make_shared<Mesh>(std::move(mesh)), .to_object = to_object, .appearance = {.material = material}};
}

Shape sphere_shape(Vec3d center, double radius, uint32_t material) {
  return {.radius = radius, .to_object = translation(center), .appearance = {.material = material}};
}

Plane place_slice(const SlicePlane& slice, std::span<const Medium> media, const Camera& camera) {
  Boxd box;
  const bool has_labels = std::ranges::any_of(media, [](const Medium& medium) { return medium.labels != nullptr; });
  for (const Medium& medium : slice.point ? std::span<const Medium>() : media) {
    if (medium.grid && (medium.labels || !has_labels)) box.grow(medium.framing_bounds());
  }
  const Vec3d back = camera.eye - camera.target;
  const int axis = largest_axis(abs(back));
  const Transform patient = patient_axes(media).value_or(Transform{});
  std::optional<Vec3d> normal = slice.normal;
  if (slice.anatomy && !normal) normal = patient.vector(unit_vector(static_cast<int>(*slice.anatomy)).as<double>());
  return {slice.point.value_or(box.empty() ? Vec3d{} : box.center()),
          normalize(normal.value_or(unit_vector(axis).as<double>() * std::copysign(1.0, back[axis])))};
}

SceneSummary summarize(const Scene& scene) {
  SceneSummary summary = count_primitives(scene);
  const bool is_exact = summary.triangles + summary.spheres <= max_exactly_bounded_triangles;
  std::vector<Boxd> own_bounds(is_exact ? 0 : scene.objects.size()), boxes(scene.instances.size());
  parallel_for(own_bounds.size(), [&](size_t i) { own_bounds[i] = object_bounds(scene.objects[i], {}); });
  parallel_for(boxes.size(), [&](size_t i) {
    const Instance& instance = scene.instances[i];
    if (!is_invertible(instance.to_world)) return;
    boxes[i] = is_exact ? object_bounds(scene.objects[instance.object], instance.to_world)
                        : transformed(own_bounds[instance.object], instance.to_world);
  });
  for (const Boxd& box : boxes) summary.bounds.grow(box);
  for (const Medium& medium : scene.media) {
    if (medium.is_free) summary.bounds.grow(medium.grid_bounds());
  }
  return summary;
}

std::vector<Vec3d> outline_points(const Scene& scene) {
  std::vector<Vec3d> points;
  const SceneSummary counts = count_primitives(scene);
  const uint64_t stride = 1 + counts.triangles / max_outline_triangles;
  const uint64_t point_stride = 1 + counts.spheres / max_outline_cloud_points;
  const bool shows_anything = std::ranges::any_of(scene.instances, [&scene](const Instance& instance) {
    return !std::ranges::all_of(scene.objects[instance.object].shapes, shows_nothing);
  });
  for (const Instance& instance : scene.instances) {
    for (const Shape& shape : scene.objects[instance.object].shapes) {
      if (shows_anything && shows_nothing(shape)) continue;
      const Transform transform = instance.to_world * shape.to_object;
      if (!shape.mesh) {
        const Boxd box = shape_bounds(shape, transform);
        for (int corner = 0; corner < 8; ++corner) points.push_back(box.corner(corner));
      } else if (is_invertible(transform) && shape.mesh->is_point_cloud()) {
        const double radius = placed_point_radius(*shape.mesh, transform);
        for (size_t i = 0; i < shape.mesh->positions.size(); i += point_stride) {
          const Vec3d center = transform.point(shape.mesh->position(static_cast<uint32_t>(i)));
          for (int side = 0; side < 6; ++side)
            points.push_back(center + unit_vector(side / 2).as<double>() * (side % 2 == 0 ? radius : -radius));
        }
      } else if (is_invertible(transform)) {
        for (size_t i = 0; i < shape.mesh->triangles.size(); i += stride) {
          for (int corner = 0; corner < 3; ++corner)
            points.push_back(transform.point(shape.mesh->position(shape.mesh->triangles[i][corner])));
        }
      }
    }
  }
  for (const Medium& medium : scene.media) {
    if (!medium.is_free) continue;
    const Transform to_world = medium.framing ? medium.to_world : medium.grid_to_world();
    const std::vector<Vec3d> own = medium.framing ? std::vector<Vec3d>() : medium.grid->outline();
    const std::vector<Vec3d>& outline = medium.framing ? medium.framing->points : own;
    const Transform clip = medium.to_world * medium.clip.value_or(Transform{}), unclip = inverse(clip);
    const size_t skip = 1 + outline.size() * scene.media.size() / max_outline_voxel_points;
    for (size_t i = 0; i < outline.size(); i += skip) {
      const Vec3d point = to_world.point(outline[i]);
      points.push_back(medium.clip ? clip.point(min(max(unclip.point(point), splat(0.0)), splat(1.0))) : point);
    }
  }
  std::erase_if(points, [](Vec3d point) { return !is_renderable(point); });
  return points;
}

}  // namespace sundog
