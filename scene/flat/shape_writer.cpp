#include "scene/flat/shape_writer.h"

#include <algorithm>
#include <atomic>

#include "bvh/bvh.h"
#include "core/parallel.h"

namespace sundog {
namespace {

constexpr size_t grain = 2048;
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

bool has_vertices(const ShapeRecord& record) { return record.has_normals || record.has_uvs || record.has_colors; }

}  // namespace

void ArraySizes::add(const ShapeForm& form) {
  const ShapeRecord record = make_record(form);
  primitives += form.primitives();
  if (has_vertices(record)) vertices += form.mesh->positions.size();
  if (record.has_extras) extras += form.mesh->positions.size();
}

Leaves ShapeWriter::write(const ShapeGroup& group, bool boundaries) {
  const size_t first_number = end_.primitives;
  const auto source = [this](const Slots& slots) -> const std::string& {
    return origins[slots.shape].in(scene_).source;
  };
  std::vector<Slots> all_slots;
  for (size_t i = 0; i < group.forms.size(); ++i) {
    const ShapeForm& form = group.forms[i];
    if (form.is_boundary != boundaries) continue;
    ShapeRecord record = make_record(form);
    record.extra_offset = static_cast<uint32_t>(end_.extras - end_.vertices);
    origins.push_back(group.origins[i]);
    all_slots.push_back({&form, append(shapes, record), end_});
    end_.add(form);
    if (end_.primitives > max_primitives || end_.vertices > no_index)
      fail("{}: the scene has more than {} primitives, not counting instances", source(all_slots.back()),
           max_primitives);
  }
  triangles.resize(end_.primitives - start_.primitives);
  vertices.resize(end_.vertices - start_.vertices);
  extras.resize(end_.extras - start_.extras);
  Leaves leaves(end_.primitives - first_number);
  const auto leaves_of = [&](const Slots& slots) {
    return std::span(leaves).subspan(slots.first.primitives - first_number, slots.form->primitives());
  };
  std::vector<size_t> unusable(all_slots.size());
  parallel_for(all_slots.size(), [&](size_t i) { unusable[i] = write_shape(all_slots[i], leaves_of(all_slots[i])); });

  size_t dropped = 0;
  for (size_t i = 0; i < all_slots.size(); ++i) {
    const Slots& slots = all_slots[i];
    dropped += unusable[i];
    if (boundaries && origins[slots.shape].in(scene_).appearance.is_cut_out())
      warnings_.add(source(slots), "ignored the alpha of a medium's boundary");
    if (boundaries || !slots.form->emits) continue;
    const std::span<const Leaf> own = leaves_of(slots);
    emitters.push_back(
        {std::make_shared<EmissiveShape>(EmissiveShape{{own.begin(), own.end()}, slots.form->mesh}), slots.shape});
  }
  has_unusable |= dropped > 0;
  if (dropped > 0) {
    const auto first =
        static_cast<size_t>(std::ranges::find_if(unusable, [](size_t n) { return n > 0; }) - unusable.begin());
    warnings_.add(source(all_slots[first]),
                  "dropped {} primitives{} that have no area, are not finite or lie beyond 1e12", dropped,
                  dropped > unusable[first] ? ", here and in later shapes," : "");
  }
  return leaves;
}

/// Returns how many of the leaves are unusable.
size_t ShapeWriter::write_shape(const Slots& slots, std::span<Leaf> leaves) {
  const ShapeForm& form = *slots.form;
  const auto first_number = static_cast<uint32_t>(slots.first.primitives),
             first_vertex = static_cast<uint32_t>(slots.first.vertices);
  const uint32_t flags = (form.is_filtered ? LeafFlag::filtered : 0) | (form.is_flipped ? LeafFlag::flipped : 0);
  const double scale = std::cbrt(std::abs(form.transform.determinant()));
  const std::span<Triangle> corners = std::span(triangles).subspan(first_number - start_.primitives);
  if (!form.mesh) {
    corners[0] = {};
    const auto radius = static_cast<float>(form.radius * scale);
    leaves[0] = sphere_leaf(form.transform.origin.as<float>(), radius, first_number, slots.shape, flags);
    return is_usable(leaves[0]) ? 0 : 1;
  }

  const Mesh& mesh = *form.mesh;
  const Transform transform = form.transform * translation(mesh.origin), undo = inverse(transform);
  const auto position = [&](size_t i) { return transform.point(mesh.positions[i].as<double>()).as<float>(); };
  const bool is_mirrored = form.transform.determinant() < 0;
  std::atomic<size_t> unusable = 0;
  // A wall or a hull that the camera sees through must not keep the light from what it shows.
  const bool is_cutaway =
      form.is_one_sided && form.may_cut_away && !form.is_flipped && !form.emits && is_flat_or_hollow(mesh);
  const uint32_t side_flags =
      (form.is_one_sided ? LeafFlag::one_sided : 0) | (is_cutaway ? LeafFlag::cutaway | LeafFlag::filtered : 0);
  const auto write_triangle = [&](size_t i, uint32_t number) {
    const auto [a, b, c] = mesh.triangles[i];
    const bool opposes_normals =
        !mesh.normals.empty() && !form.is_one_sided &&
        dot(cross(mesh.positions[b] - mesh.positions[a], mesh.positions[c] - mesh.positions[a]),
            mesh.normals[a] + mesh.normals[b] + mesh.normals[c]) < 0;
    leaves[i] = triangle_leaf(position(a), position(b), position(c), number, slots.shape,
                              (opposes_normals != is_mirrored ? flags ^ LeafFlag::flipped : flags) | side_flags);
    corners[i] = mesh.triangles[i] + splat(first_vertex);
  };
  const auto write_point = [&](size_t i, uint32_t number) {
    leaves[i] = sphere_leaf(position(i), static_cast<float>(mesh.point_radius * scale), number, slots.shape, flags);
    corners[i] = splat(first_vertex + static_cast<uint32_t>(i));
  };
  const auto write_leaf = [&](size_t i) {
    const uint32_t number = first_number + static_cast<uint32_t>(i);
    mesh.is_point_cloud() ? write_point(i, number) : write_triangle(i, number);
    if (!is_usable(leaves[i])) ++unusable;
  };
  // One loop for both, since waking the threads takes as long as the work on 100,000 triangles.
  const auto write_both = [&](size_t i) {
    if (i < mesh.positions.size()) write_vertex(slots, i, transform, undo);
    if (i < leaves.size()) write_leaf(i);
  };
  parallel_for(max(mesh.positions.size(), leaves.size()), write_both, grain);
  return unusable;
}

void ShapeWriter::write_vertex(const Slots& slots, size_t i, const Transform& transform, const Transform& undo) {
  const Mesh& mesh = *slots.form->mesh;
  const ShapeRecord& record = shapes[slots.shape];
  if (record.has_extras) extras[slots.first.extras - start_.extras + i] = vertex_extra(mesh, i, transform);
  if (!has_vertices(record)) return;
  vertices[slots.first.vertices - start_.vertices + i] = {
      record.has_uvs ? usable_uv(mesh.uvs[i]) : Vec2{},
      record.has_normals ? pack_normal(undo.transposed(mesh.normals[i].as<double>()).as<float>()) : 0,
      record.has_colors ? pack_color(mesh.colors[i]) : 0};
}

}  // namespace sundog
