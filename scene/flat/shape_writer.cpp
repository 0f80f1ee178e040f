#include "scene/flat/shape_writer.h"

#include <algorithm>
#include <numeric>

#include "bvh/bvh.h"
#include "core/parallel.h"

namespace sundog {
namespace {

constexpr size_t grain = 4096;
/// After merging and before instancing. Also what the tree's depth guarantee assumes.
constexpr uint64_t max_primitives = uint64_t{1} << max_tree_depth;

VertexExtra vertex_extra(const Mesh& mesh, size_t i, const Transform& transform) {
  VertexExtra extra{.alpha = mesh.alphas.empty() ? 1 : clamp(mesh.alphas[i], 0.0f, 1.0f)};
  if (!mesh.second_uvs.empty()) extra.second_uv = usable_uv(mesh.second_uvs[i]);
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

ShapeRecord make_record(const ShapeForm& form) {
  const auto axis = [](Vec3d v) { return normalize(v).as<float>(); };
  const Mesh* mesh = form.mesh.get();
  return {.has_normals = mesh != nullptr && !mesh->normals.empty(),
          .has_uvs = mesh != nullptr && !mesh->uvs.empty(),
          .has_colors = mesh != nullptr && !mesh->colors.empty() && form.uses_vertex_colors,
          .sphere_axes = {axis(form.transform.x), axis(form.transform.y), axis(form.transform.z)},
          .has_extras = mesh != nullptr && mesh->has_extras(),
          .has_second_uvs = mesh != nullptr && !mesh->second_uvs.empty()};
}

uint32_t leaf_flags(const ShapeForm& form) {
  return (form.is_filtered ? LeafFlag::filtered : 0) | (form.is_flipped ? LeafFlag::flipped : 0) |
         (form.visibility.is_seen ? 0 : LeafFlag::unseen) | (form.visibility.casts_shadow ? 0 : LeafFlag::shadowless) |
         (form.is_decal ? LeafFlag::decal : 0);
}

bool is_degenerate(const Leaf& leaf) {
  return is_triangle(leaf) && is_finite(leaf.corner(0) + leaf.corner(1) + leaf.corner(2)) &&
         is_in_range(leaf_box(leaf)) && !is_usable(leaf);
}

bool has_vertices(const ShapeRecord& record) { return record.has_normals || record.has_uvs || record.has_colors; }

}  // namespace

void ArraySizes::add(const ShapeForm& form) {
  const ShapeRecord record = make_record(form);
  primitives += form.primitives();
  if (has_vertices(record)) vertices += form.mesh->positions.size();
  if (record.has_extras) extras += form.mesh->positions.size();
}

Leaves ShapeWriter::write(const ShapeGroup& group, bool boundaries) {
  return write_slots(make_slots(group, boundaries));
}

TreeJob ShapeWriter::write_for(TreeStore& store, const ShapeGroup& group, Span<Triangle> stored_triangles) {
  const std::vector<Slots> all_slots = make_slots(group, false);
  const auto needs_host = [](const ShapeForm& form) {
    return !form.mesh || form.mesh->is_point_cloud() || form.emits || form.culls_twins;
  };
  if (store.prefers_clustering() && std::ranges::none_of(group.forms, needs_host)) {
    std::vector<MeshLeavesStep> meshes;
    for (const Slots& slots : all_slots) {
      meshes.emplace_back(mesh_step(slots)).corners = {
          stored_triangles.data + slots.first.primitives - start_.primitives, slots.form->primitives()};
    }
    if (std::optional<Block<Leaf>> leaves = store.write_leaves(meshes)) {
      triangles = {};
      parallel_for(all_slots.size(), [&](size_t i) { write_vertices(all_slots[i]); });
      return {.in_store = std::move(*leaves)};
    }
  }
  TreeJob job{write_slots(all_slots)};
  drop_unusable(job.leaves);
  return job;
}

std::vector<ShapeWriter::Slots> ShapeWriter::make_slots(const ShapeGroup& group, bool boundaries) {
  std::vector<Slots> all_slots;
  for (size_t i = 0; i < group.forms.size(); ++i) {
    const ShapeForm& form = group.forms[i];
    if (form.is_boundary != boundaries) continue;
    ShapeRecord record = make_record(form);
    record.extra_offset = static_cast<uint32_t>(end_.extras - end_.vertices);
    const Shape& shape = origins.emplace_back(group.origins[i]).in(scene_);
    all_slots.push_back({&form, append(shapes, record), end_});
    end_.add(form);
    if (end_.primitives > max_primitives || end_.vertices > no_index)
      fail("{}: the scene has more than {} primitives, not counting instances", shape.source, max_primitives);
    if (boundaries && shape.appearance.is_cut_out())
      warnings_.add(shape.source, "ignored the alpha of a medium's boundary");
  }
  triangles.resize(end_.primitives - start_.primitives);
  vertices.resize(end_.vertices - start_.vertices);
  extras.resize(end_.extras - start_.extras);
  return all_slots;
}

Leaves ShapeWriter::write_slots(std::span<const Slots> all_slots) {
  if (all_slots.empty()) return {};
  const size_t first_number = all_slots.front().first.primitives;
  Leaves leaves(end_.primitives - first_number);
  const auto leaves_of = [&](const Slots& slots) {
    return std::span(leaves).subspan(slots.first.primitives - first_number, slots.form->primitives());
  };
  std::vector<int64_t> unusable(all_slots.size());
  parallel_for(all_slots.size(), [&](size_t i) {
    write_vertices(all_slots[i]);
    unusable[i] = write_leaves(all_slots[i], leaves_of(all_slots[i]));
  });

  for (const Slots& slots : all_slots) {
    if (slots.form->is_boundary || !slots.form->emits) continue;
    const std::span<const Leaf> own = leaves_of(slots);
    emitters.push_back(
        {std::make_shared<EmissiveShape>(EmissiveShape{{own.begin(), own.end()}, slots.form->mesh}), slots.shape});
  }
  // Ordinary models have triangles without area. They are worth a warning only if there is nothing else.
  const bool has_usable = std::reduce(unusable.begin(), unusable.end()) < std::ssize(leaves);
  for (size_t i = 0; i < all_slots.size(); ++i) {
    const int64_t count = unusable[i] > 0 ? std::ranges::count_if(leaves_of(all_slots[i]), is_degenerate) : 0;
    degenerate_triangles += static_cast<uint64_t>(count);
    if (has_usable) unusable[i] -= count;
  }
  if (const int64_t dropped = std::reduce(unusable.begin(), unusable.end()); dropped > 0) {
    const auto first =
        static_cast<size_t>(std::ranges::find_if(unusable, [](int64_t n) { return n > 0; }) - unusable.begin());
    warnings_.add(origins[all_slots[first].shape].in(scene_).source,
                  "dropped {} primitives{} that have no area, are not finite or lie beyond 1e12", dropped,
                  dropped > unusable[first] ? ", here and in later shapes," : "");
  }
  return leaves;
}

/// Without its outputs.
MeshLeavesStep ShapeWriter::mesh_step(const Slots& slots) {
  const ShapeForm& form = *slots.form;
  const Mesh& mesh = *form.mesh;
  // A wall or a hull that the camera sees through must not keep the light from what it shows.
  const bool is_cutaway =
      form.is_one_sided && form.may_cut_away && !form.is_flipped && !form.emits && is_flat_or_hollow(mesh);
  const uint32_t side_flags = (form.is_one_sided ? LeafFlag::one_sided : 0) |
                              (is_cutaway ? LeafFlag::cutaway | LeafFlag::filtered : 0) |
                              (form.is_lamp ? LeafFlag::lamp : 0);
  shapes[slots.shape].is_simple = !mesh.is_point_cloud() &&
                                  ((leaf_flags(form) | side_flags) & ~uint32_t{LeafFlag::simple}) == 0 &&
                                  (!form.culls_twins || mesh.has_twin.empty());
  return {.positions = {mesh.positions.data(), mesh.positions.size()},
          .normals = {mesh.normals.data(), form.is_one_sided ? 0 : mesh.normals.size()},
          .triangles = {mesh.triangles.data(), mesh.triangles.size()},
          .transform = form.transform * translation(mesh.origin),
          .first_number = static_cast<uint32_t>(slots.first.primitives),
          .owner = slots.shape,
          .flags = (leaf_flags(form) ^ (form.transform.determinant() < 0 ? LeafFlag::flipped : 0)) | side_flags,
          .first_vertex = static_cast<uint32_t>(slots.first.vertices),
          .has_twin = {mesh.has_twin.data(), form.culls_twins ? mesh.has_twin.size() : 0}};
}

/// Returns how many of them are unusable.
int64_t ShapeWriter::write_leaves(const Slots& slots, std::span<Leaf> leaves) {
  const ShapeForm& form = *slots.form;
  const Span<Triangle> corners{&triangles[slots.first.primitives - start_.primitives], leaves.size()};
  int64_t unusable = 0;
  const auto write_sphere = [&, scale = std::cbrt(std::abs(form.transform.determinant()))](size_t i, Vec3 center,
                                                                                           double radius) {
    leaves[i] = sphere_leaf(center, static_cast<float>(radius * scale),
                            static_cast<uint32_t>(slots.first.primitives + i), slots.shape, leaf_flags(form));
    corners[i] = splat(static_cast<uint32_t>(slots.first.vertices + i));
    if (!is_usable(leaves[i])) atomic_add(unusable, 1);
  };
  if (!form.mesh) {
    write_sphere(0, form.transform.origin.as<float>(), form.radius);
    return unusable;
  }
  MeshLeavesStep step = mesh_step(slots);
  step.corners = corners;
  step.leaves = {leaves.data(), leaves.size()};
  step.unusable = {&unusable, 1};
  const auto write_point = [&](size_t i) { write_sphere(i, step.place(step.positions[i]), form.mesh->point_radius); };
  form.mesh->is_point_cloud() ? parallel_for(leaves.size(), write_point, grain)
                              : parallel_for(leaves.size(), step, grain);
  return unusable;
}

void ShapeWriter::write_vertices(const Slots& slots) {
  const ShapeRecord& record = shapes[slots.shape];
  if (!has_vertices(record) && !record.has_extras) return;
  const Mesh& mesh = *slots.form->mesh;
  const Transform transform = slots.form->transform * translation(mesh.origin), undo = inverse(transform);
  const auto write_vertex = [&](size_t i) {
    if (record.has_extras) extras[slots.first.extras - start_.extras + i] = vertex_extra(mesh, i, transform);
    if (!has_vertices(record)) return;
    vertices[slots.first.vertices - start_.vertices + i] = {
        record.has_uvs ? usable_uv(mesh.uvs[i]) : Vec2{},
        record.has_normals ? pack_normal(undo.transposed(mesh.normals[i].as<double>()).as<float>()) : 0,
        record.has_colors ? pack_color(mesh.colors[i]) : 0};
  };
  parallel_for(mesh.positions.size(), write_vertex, grain);
}

}  // namespace sundog
