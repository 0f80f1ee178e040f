#include <algorithm>
#include <atomic>

#include "core/parallel.h"
#include "scene/flat/flat_scene.h"

namespace sundog {
namespace {

constexpr size_t grain = 8192;

/// A shape with its transform into the space of the tree that will hold it.
struct PlacedShape {
  const Shape* shape = nullptr;
  std::shared_ptr<const Mesh> mesh;  ///< The shape's own, or a stand-in for its sphere.
  Transform transform;
  bool is_in_world = false;
  uint32_t instance = no_index;

  size_t primitives() const { return mesh ? mesh->primitives() : 1; }
};

struct Copy {
  Transform transform;
  uint32_t instance;
};

/// The shapes of one tree, and where its copies stand. The world is the first group and has no copies.
struct ShapeGroup {
  std::vector<PlacedShape> shapes;
  std::vector<Copy> copies;
};

/// A point near the shape, and a length of the order of its size.
struct Locus {
  Vec3d point;
  double size;
};

Locus locate(const PlacedShape& placed) {
  const auto& [shape, mesh, transform, is_in_world, instance] = placed;
  if (!mesh) return {transform.origin, shape->radius * length(transform.x)};
  Boxd box;
  const size_t count = mesh->primitives();
  for (size_t i = 0; i < count; i += 1 + count / 16) {
    const Triangle corners = mesh->is_point_cloud() ? splat(static_cast<uint32_t>(i)) : mesh->triangles[i];
    for (int corner = 0; corner < 3; ++corner) box.grow(transform.point(mesh->position(corners[corner])));
  }
  return {box.center(), length(box.size())};
}

/// Zero, unless the contents lie far from it for their extent. Medians keep a huge floor from deciding.
Vec3d choose_origin(std::vector<Locus> loci) {
  std::erase_if(loci, [](const Locus& locus) { return !is_finite(locus.point) || !is_finite(locus.size); });
  if (loci.empty()) return {};
  const auto median = [&loci](const auto& measure) {
    const auto middle = loci.begin() + static_cast<std::ptrdiff_t>((loci.size() - 1) / 2);
    std::ranges::nth_element(loci, middle, {}, measure);
    return measure(*middle);
  };
  Vec3d center{};
  for (int axis = 0; axis < 3; ++axis)
    center.set(axis, median([axis](const Locus& locus) { return locus.point[axis]; }));
  const double extent = median([center](const Locus& locus) { return length(locus.point - center) + locus.size; });
  return length(center) > 8 * extent ? center.as<float>().as<double>() : Vec3d{};
}

VertexExtra vertex_extra(const Mesh& mesh, size_t i, const Transform& transform) {
  VertexExtra extra{.alpha = mesh.alphas.empty() ? 1 : clamp(mesh.alphas[i], 0.0f, 1.0f)};
  if (!mesh.second_uvs.empty() && is_finite(mesh.second_uvs[i].x + mesh.second_uvs[i].y))
    extra.second_uv = mesh.second_uvs[i];
  if (mesh.tangents.empty()) return extra;
  extra.tangent = pack_normal(transform.vector(mesh.tangents[i].direction.as<double>()).as<float>());
  if ((mesh.tangents[i].sign < 0) != (transform.determinant() < 0)) extra.alpha = -extra.alpha;
  return extra;
}

/// True for a mesh that is flat, or whose faces mostly look inward. Its volume is taken about its own middle, so that
/// an open piece of a solid still counts as bulging.
bool is_flat_or_hollow(const Mesh& mesh) {
  Vec3d middle{};
  double area = 0, volume = 0;
  const auto for_each_face = [&mesh](const auto& visit) {
    for (const Triangle& triangle : mesh.triangles) {
      const Vec3d p = mesh.position(triangle.x), q = mesh.position(triangle.y), r = mesh.position(triangle.z);
      if (is_finite(p + q + r)) visit((p + q + r) / 3.0, cross(q - p, r - p) / 2.0);
    }
  };
  for_each_face([&](Vec3d center, Vec3d facing) {
    middle += center * length(facing);
    area += length(facing);
  });
  for_each_face([&](Vec3d center, Vec3d facing) { volume += dot(center - middle / area, facing) / 3; });
  return volume < 1e-6 * area * std::sqrt(area);
}

class Flattener {
 public:
  Flattener(const Scene& scene, Warnings& warnings) : scene_(scene), warnings_(warnings), groups_(1) {}

  void flatten() {
    gather_groups();
    recenter();
    emit(surfaces_, false);
    emit(boundaries_, true);
  }

  FlatGeometry build_trees(const TreeRequest& request) {
    flat_.surfaces = build_bvh(std::move(surfaces_), request.goal,
                               request.last_frame ? &request.last_frame->geometry().surfaces : nullptr);
    flat_.boundaries = build_bvh(std::move(boundaries_));
    return std::move(flat_);
  }

 private:
  bool is_boundary(const Shape& shape) const {
    return scene_.materials[shape.appearance.material].kind == MaterialKind::Boundary;
  }

  bool is_placeable(const Shape& shape, const Transform& transform) {
    if (is_invertible(transform)) return true;
    warnings_.add(shape.source, "skipped geometry whose transform is singular");
    return false;
  }

  void gather_groups() {
    std::vector<std::vector<Copy>> copies(scene_.objects.size());
    for (uint32_t instance = 0; instance < scene_.instances.size(); ++instance) {
      const auto& [object, to_world] = scene_.instances[instance];
      const std::vector<Shape>& shapes = scene_.objects[object].shapes;
      if (!shapes.empty() && is_placeable(shapes.front(), to_world)) copies[object].push_back({to_world, instance});
    }
    for (size_t object = 0; object < copies.size(); ++object) {
      ShapeGroup shared{.copies = copies[object]};
      for (const Shape& shape : scene_.objects[object].shapes) {
        origins_[&shape] = {object, &shape - scene_.objects[object].shapes.data()};
        if (shared.copies.empty() || (shape.mesh && shape.mesh->primitives() == 0) ||
            !is_placeable(shape, shape.to_object))
          continue;
        if (shared.copies.size() > 1 && !shape.appearance.emits() && (shape.mesh || is_similarity(shape.to_object))) {
          shared.shapes.push_back({&shape, shape.mesh, shape.to_object});
        } else {
          for (const Copy& copy : shared.copies) add_to_world(shape, copy.transform * shape.to_object, copy.instance);
        }
      }
      if (!shared.shapes.empty()) groups_.push_back(std::move(shared));
    }
  }

  void add_to_world(const Shape& shape, const Transform& transform, uint32_t instance) {
    if (shape.mesh || is_similarity(transform)) {
      groups_[0].shapes.push_back({&shape, shape.mesh, transform, true, instance});
    } else if (!shape.appearance.emits()) {
      groups_.push_back({{{&shape, nullptr, {}}}, {{transform, instance}}});  // an ellipsoid is an instance of a sphere
    } else {
      warnings_.add(shape.source, "an emissive sphere under unequal scale is rendered as triangles");
      const double radius = shape.radius;
      groups_[0].shapes.push_back(
          {&shape, std::make_shared<Mesh>(sphere_mesh(radius, -radius, radius, 360)), transform, false, instance});
    }
  }

  /// Moves each prototype's contents, and then the world's, close to zero.
  void recenter() {
    std::vector<Locus> world;
    for (const Medium& medium : scene_.media) {
      if (!medium.is_free) continue;
      const Boxd box = medium.grid_bounds();
      world.push_back({box.center(), length(box.size())});
    }
    for (size_t index = groups_.size(); index-- > 0;) {
      ShapeGroup& group = groups_[index];
      std::vector<Locus> loci = index == 0 ? world : std::vector<Locus>{};
      for (const PlacedShape& placed : group.shapes) loci.push_back(locate(placed));
      const Vec3d origin = choose_origin(loci);
      for (PlacedShape& placed : group.shapes) placed.transform = translation(-origin) * placed.transform;
      for (auto& [copy, instance] : group.copies) {
        world.push_back({copy.point(loci[0].point), loci[0].size * length(copy.x)});
        copy = copy * translation(origin);
      }
      if (index == 0) flat_.origin = origin;
    }
  }

  /// Fills the input of one of the two hierarchies.
  void emit(BvhInput& input, bool boundaries) {
    std::vector<std::pair<uint32_t, uint32_t>> numbers;  // each prototype's first, and how many
    for (size_t index = 0; index < groups_.size(); ++index) {
      const auto first = static_cast<uint32_t>(flat_.triangles.size());
      std::vector<Leaf> leaves = emit_group(groups_[index], boundaries);
      if (index == 0) {
        input.world = std::move(leaves);
      } else {
        numbers.emplace_back(first, leaves.size());
        input.prototypes.push_back(std::move(leaves));
      }
    }
    auto next_number = static_cast<uint32_t>(flat_.triangles.size());
    for (uint32_t prototype = 0; prototype < numbers.size(); ++prototype) {
      const auto [first, count] = numbers[prototype];
      for (const auto& [copy, instance] : groups_[prototype + 1].copies) {
        input.placements.push_back({prototype, translation(-flat_.origin) * copy, next_number - first, instance});
        next_number += count;
      }
    }
  }

  /// Where one shape's data goes.
  struct Slots {
    const PlacedShape* placed;
    uint32_t shape, first_number, first_vertex;
  };

  std::vector<Leaf> emit_group(const ShapeGroup& group, bool boundaries) {
    const size_t first_number = flat_.triangles.size();
    size_t numbers = first_number, vertices = flat_.vertices.size(), extras = flat_.extras.size();
    std::vector<Slots> all_slots;
    for (const PlacedShape& placed : group.shapes) {
      if (is_boundary(*placed.shape) != boundaries) continue;
      ShapeRecord record = make_record(placed);
      record.extra_offset = static_cast<uint32_t>(extras - vertices);
      if (record.has_extras) extras += placed.mesh->positions.size();
      flat_.shape_origins.push_back(origins_.at(placed.shape));
      flat_.shape_instances.push_back(placed.instance);
      all_slots.push_back(
          {&placed, append(flat_.shapes, record), static_cast<uint32_t>(numbers), static_cast<uint32_t>(vertices)});
      numbers += placed.primitives();
      if (record.has_normals || record.has_uvs || record.has_colors) vertices += placed.mesh->positions.size();
      if (numbers > max_primitives || vertices > no_index) {
        fail("{}: the scene has more than {} primitives, not counting instances", placed.shape->source, max_primitives);
      }
    }
    flat_.triangles.resize(numbers);
    flat_.vertices.resize(vertices);
    flat_.extras.resize(extras);
    std::vector<Leaf> leaves(numbers - first_number);
    const auto leaves_of = [&](const Slots& slots) {
      return std::span(leaves).subspan(slots.first_number - first_number, slots.placed->primitives());
    };
    std::vector<size_t> unusable(all_slots.size());
    parallel_for(all_slots.size(), [&](size_t i) { unusable[i] = write_shape(all_slots[i], leaves_of(all_slots[i])); });

    size_t dropped = 0;
    for (size_t i = 0; i < all_slots.size(); ++i) {
      dropped += unusable[i];
      ShapeRecord& record = flat_.shapes[all_slots[i].shape];
      if (boundaries && record.appearance.is_cut_out())
        warnings_.add(all_slots[i].placed->shape->source, "ignored the alpha of a medium's boundary");
      if (boundaries || !record.appearance.emits()) continue;
      record.light_offset = static_cast<uint32_t>(flat_.emitters.size()) - all_slots[i].first_number;
      std::ranges::copy(leaves_of(all_slots[i]), std::back_inserter(flat_.emitters));
    }
    if (dropped > 0) {
      const auto first =
          static_cast<size_t>(std::ranges::find_if(unusable, [](size_t n) { return n > 0; }) - unusable.begin());
      warnings_.add(all_slots[first].placed->shape->source,
                    "dropped {} primitives{} that have no area, are not finite or lie beyond 1e12", dropped,
                    dropped > unusable[first] ? ", here and in later shapes," : "");
    }
    return leaves;
  }

  static ShapeRecord make_record(const PlacedShape& placed) {
    const auto axis = [](Vec3d v) { return normalize(v).as<float>(); };
    const Mesh* mesh = placed.mesh.get();
    return {.appearance = placed.shape->appearance,
            .has_normals = mesh != nullptr && !mesh->normals.empty(),
            .has_uvs = mesh != nullptr && !mesh->uvs.empty(),
            .has_colors = mesh != nullptr && !mesh->colors.empty() && placed.shape->uses_vertex_colors,
            .sphere_axes = {axis(placed.transform.x), axis(placed.transform.y), axis(placed.transform.z)},
            .has_extras = mesh != nullptr && mesh->has_extras(),
            .has_second_uvs = mesh != nullptr && !mesh->second_uvs.empty()};
  }

  /// Returns how many of the leaves are unusable.
  size_t write_shape(const Slots& slots, std::span<Leaf> leaves) {
    const PlacedShape& placed = *slots.placed;
    const Shape& shape = *placed.shape;
    const bool is_filtered = shape.appearance.is_cut_out() || shape.appearance.clarity.value > 0 ||
                             (placed.mesh && !placed.mesh->alphas.empty());
    const uint32_t flags = (is_filtered ? LeafFlag::filtered : 0) | (shape.is_flipped ? LeafFlag::flipped : 0);
    const double scale = std::cbrt(std::abs(placed.transform.determinant()));
    if (!placed.mesh) {
      const auto radius = static_cast<float>(shape.radius * scale);
      leaves[0] = sphere_leaf(placed.transform.origin.as<float>(), radius, slots.first_number, slots.shape, flags);
      return is_usable(leaves[0]) ? 0 : 1;
    }

    const Mesh& mesh = *placed.mesh;
    const std::vector<Vec3> positions = write_vertices(slots);
    const bool is_mirrored = placed.transform.determinant() < 0;
    std::atomic<size_t> unusable = 0;
    // A wall or a hull that the camera sees through must not keep the light from what it shows.
    const bool is_cutaway = shape.is_one_sided && placed.is_in_world && !shape.is_flipped &&
                            !shape.appearance.emits() && is_flat_or_hollow(mesh);
    const uint32_t side_flags =
        (shape.is_one_sided ? LeafFlag::one_sided : 0) | (is_cutaway ? LeafFlag::cutaway | LeafFlag::filtered : 0);
    const auto write_triangle = [&](size_t i, uint32_t number) {
      const auto [a, b, c] = mesh.triangles[i];
      const bool opposes_normals =
          !mesh.normals.empty() && !shape.is_one_sided &&
          dot(cross(mesh.positions[b] - mesh.positions[a], mesh.positions[c] - mesh.positions[a]),
              mesh.normals[a] + mesh.normals[b] + mesh.normals[c]) < 0;
      leaves[i] = triangle_leaf(positions[a], positions[b], positions[c], number, slots.shape,
                                (opposes_normals != is_mirrored ? flags ^ LeafFlag::flipped : flags) | side_flags);
      flat_.triangles[number] = mesh.triangles[i] + splat(slots.first_vertex);
    };
    const auto write_point = [&](size_t i, uint32_t number) {
      leaves[i] = sphere_leaf(positions[i], static_cast<float>(mesh.point_radius * scale), number, slots.shape, flags);
      flat_.triangles[number] = splat(slots.first_vertex + static_cast<uint32_t>(i));
    };
    const auto write_leaf = [&](size_t i) {
      const uint32_t number = slots.first_number + static_cast<uint32_t>(i);
      mesh.is_point_cloud() ? write_point(i, number) : write_triangle(i, number);
      if (!is_usable(leaves[i])) ++unusable;
    };
    parallel_for(leaves.size(), write_leaf, grain);
    return unusable;
  }

  /// Returns the transformed positions.
  std::vector<Vec3> write_vertices(const Slots& slots) {
    const Mesh& mesh = *slots.placed->mesh;
    const ShapeRecord& record = flat_.shapes[slots.shape];
    const Transform transform = slots.placed->transform * translation(mesh.origin), undo = inverse(transform);
    std::vector<Vec3> positions(mesh.positions.size());
    const auto write_vertex = [&](size_t i) {
      positions[i] = transform.point(mesh.positions[i].as<double>()).as<float>();
      if (record.has_extras)
        flat_.extras[slots.first_vertex + record.extra_offset + static_cast<uint32_t>(i)] =
            vertex_extra(mesh, i, transform);
      if (!record.has_normals && !record.has_uvs && !record.has_colors) return;
      Vertex& vertex = flat_.vertices[slots.first_vertex + i];
      if (record.has_normals) vertex.normal = pack_normal(undo.transposed(mesh.normals[i].as<double>()).as<float>());
      if (record.has_uvs && is_finite(mesh.uvs[i].x + mesh.uvs[i].y)) vertex.uv = mesh.uvs[i];
      if (record.has_colors) vertex.color = pack_color(mesh.colors[i]);
    };
    parallel_for(positions.size(), write_vertex, grain);
    return positions;
  }

  const Scene& scene_;
  Warnings& warnings_;
  std::vector<ShapeGroup> groups_;
  std::unordered_map<const Shape*, std::pair<uint32_t, uint32_t>> origins_;
  BvhInput surfaces_, boundaries_;
  FlatGeometry flat_;
};

}  // namespace

FlatGeometry flatten_geometry(const Scene& scene, Warnings& warnings) { return flatten_geometry(scene, warnings, {}); }

FlatGeometry flatten_geometry(const Scene& scene, Warnings& warnings, const TreeRequest& request) {
  Flattener flattener(scene, warnings);
  flattener.flatten();
  return flattener.build_trees(request);
}

void check_geometry(const Scene& scene, Warnings& warnings) { Flattener(scene, warnings).flatten(); }

}  // namespace sundog
