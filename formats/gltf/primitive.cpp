#include "formats/gltf/primitive.h"

#include <algorithm>

#include "formats/ply/point_cloud.h"

namespace sundog::gltf {
namespace {

enum class Mode : uint8_t { Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan };

/// The most that a primitive's lines get: so many each, and so many more between them.
constexpr size_t beads_per_line = 16, spare_beads = 4096;

Mode mode_of(const JsonNode& primitive) {
  const uint64_t mode = primitive["mode"].whole(static_cast<uint64_t>(Mode::Triangles));
  if (mode > static_cast<uint64_t>(Mode::TriangleFan)) primitive["mode"].reject("must be from 0 to 6");
  return static_cast<Mode>(mode);
}

/// Strips and fans lose the triangles that only join their parts.
std::vector<Triangle> triangles_of(Mode mode, const std::vector<uint32_t>& corners) {
  std::vector<Triangle> triangles;
  triangles.reserve(mode == Mode::Triangles ? corners.size() / 3 : corners.size());
  for (size_t i = 0; i + 2 < corners.size(); i += mode == Mode::Triangles ? 3 : 1) {
    Triangle triangle{corners[mode == Mode::TriangleFan ? 0 : i], corners[i + 1], corners[i + 2]};
    if (mode == Mode::TriangleStrip && i % 2 == 1) std::swap(triangle.y, triangle.z);
    const bool has_area = triangle.x != triangle.y && triangle.y != triangle.z && triangle.z != triangle.x;
    if (mode == Mode::Triangles || has_area) triangles.push_back(triangle);
  }
  return triangles;
}

/// Empty if the accessor is.
template <class Read>
auto gather(const Vertices& vertices, const Accessor& accessor, Read read) {
  std::vector<decltype(read(accessor, 0))> values(accessor ? vertices.size() : 0);
  for (size_t i = 0; i < values.size(); ++i) values[i] = read(accessor, vertices.element(i));
  return values;
}

Vec3 vector_at(const Accessor& from, size_t i) { return from.vector(i); }
Vec2 uv_at(const Accessor& from, size_t i) { return {from.number(i, 0), 1 - from.number(i, 1)}; }
Tangent tangent_at(const Accessor& from, size_t i) { return {from.vector(i), from.number(i, 3)}; }
float alpha_at(const Accessor& from, size_t i) { return from.number(i, 3); }

float diagonal_of(const std::vector<Vec3>& points) {
  Boxd box;
  for (const Vec3& point : points) {
    if (is_finite(point)) box.grow(point.as<double>());
  }
  return box.empty() || box.low == box.high ? 1 : static_cast<float>(min(length(box.size()), 1e30));
}

void add_bead(const Mesh& from, uint32_t a, uint32_t b, float share, Mesh& cloud) {
  cloud.positions.push_back(mix(from.positions[a], from.positions[b], share));
  if (!from.colors.empty()) cloud.colors.push_back(mix(from.colors[a], from.colors[b], share));
}

Mesh point_cloud(const Mesh& mesh, const std::vector<uint32_t>& corners, const std::string& place, Warnings& warnings) {
  Mesh cloud{.origin = mesh.origin};
  for (const uint32_t corner : corners) add_bead(mesh, corner, corner, 0, cloud);
  make_point_cloud(cloud, place, warnings);
  return cloud;
}

/// Lines are strings of overlapping spheres, which add nothing to the model's triangles. Very many long ones are
/// dotted.
Mesh beaded_lines(const Mesh& mesh, Mode mode, std::vector<uint32_t> corners) {
  if (mode == Mode::LineLoop && !corners.empty()) corners.push_back(corners.front());
  const size_t step = mode == Mode::Lines ? 2 : 1, most = beads_per_line + spare_beads * step / (corners.size() + 1);
  Mesh cloud{.origin = mesh.origin, .point_radius = diagonal_of(mesh.positions) * 0.002f};
  for (size_t i = 0; i + 1 < corners.size(); i += step) {
    const float wanted = length(mesh.positions[corners[i + 1]] - mesh.positions[corners[i]]) / cloud.point_radius;
    const size_t gaps = wanted < static_cast<float>(most) ? static_cast<size_t>(wanted) + 1 : most;
    for (size_t bead = 0; bead <= gaps; ++bead)
      add_bead(mesh, corners[i], corners[i + 1], static_cast<float>(bead) / static_cast<float>(gaps), cloud);
  }
  return cloud;
}

void read_surface(const Vertices& vertices, const MeshNeeds& needs, const std::string& place, Warnings& warnings,
                  Mesh& mesh) {
  mesh.normals = gather(vertices, vertices.attribute("NORMAL", 3), vector_at);
  if (needs.tangents && !mesh.normals.empty())
    mesh.tangents = gather(vertices, vertices.attribute("TANGENT", 4), tangent_at);
  for (size_t slot = 0; slot < needs.uv_sets.size(); ++slot) {
    std::vector<Vec2>& uvs = slot == 0 ? mesh.uvs : mesh.second_uvs;
    uvs = gather(vertices, vertices.attribute(fmt::format("TEXCOORD_{}", needs.uv_sets[slot]), 2), uv_at);
    if (uvs.empty() && (slot > 0 || mesh.tangents.empty()))
      warnings.add(place, "a mesh lacks TEXCOORD_{}, which its material uses; it is taken as zero",
                   needs.uv_sets[slot]);
    uvs.resize(vertices.size(), {0, 1});
  }
  if (const Accessor colors = vertices.attribute("COLOR_0", 3); needs.alphas && colors.width == 4)
    mesh.alphas = gather(vertices, colors, alpha_at);
}

}  // namespace

Drawing drawing_of(const JsonNode& primitive) {
  const Mode mode = mode_of(primitive);
  return mode == Mode::Points ? Drawing::Points : mode < Mode::Triangles ? Drawing::Lines : Drawing::Triangles;
}

uint64_t cost_in_corners(const Asset& asset, const JsonNode& primitive) {
  constexpr uint64_t of_nothing = 64, targets_per_corner = 16;
  const uint64_t corners =
      asset.layout(primitive["indices"] ? primitive["indices"] : primitive["attributes"]["POSITION"]).count;
  const uint64_t beads = drawing_of(primitive) == Drawing::Lines ? corners * beads_per_line + spare_beads : 0;
  return of_nothing + corners + beads + corners * (primitive["targets"].size() / targets_per_corner);
}

Vertices::Vertices(Asset& asset, const JsonNode& primitive, const DracoMesh& draco)
    : asset_(asset), primitive_(primitive), draco_(draco) {
  stored_ = attribute("POSITION", 3).count;
  const bool is_indexed = draco.indices || (draco.attributes.empty() && primitive["indices"]);
  const Accessor indices = draco.attributes.empty() ? asset.accessor(primitive["indices"], 1) : draco.indices;
  if (indices && !indices.is_unsigned()) primitive["indices"].reject("must be unsigned integers");
  corners_.resize(is_indexed ? indices.count : stored_);
  for (size_t i = 0; i < corners_.size(); ++i) {
    corners_[i] = is_indexed ? indices.whole(i) : static_cast<uint32_t>(i);
    if (corners_[i] >= stored_) primitive.reject(fmt::format("uses vertex {} of only {}", corners_[i], stored_));
  }
  if (corners_.empty()) stored_ = 0;
  if (corners_.size() >= stored_) return;
  // Thousands of primitives may share one array of vertices, and must not each copy it.
  std::unordered_map<uint32_t, uint32_t> places;
  for (uint32_t& corner : corners_) {
    const auto [found, is_new] = places.try_emplace(corner, used_.size());
    if (is_new) used_.push_back(corner);
    corner = found->second;
  }
}

Accessor Vertices::attribute(const std::string& name, size_t width) const {
  const JsonNode index = primitive_["attributes"][name];
  const auto packed = draco_.attributes.find(name);
  Accessor found = packed == draco_.attributes.end() ? asset_.accessor(index, width) : packed->second;
  if (index && (found.count < stored_ || found.width < width))
    index.reject(fmt::format("needs {} elements of {} components", stored_, width));
  return found;
}

Accessor Vertices::displacement(size_t target, const std::string& name, size_t width) const {
  const JsonNode index = primitive_["targets"].at(target)[name];
  Accessor found = asset_.accessor(index, width);
  if (index && found.count < stored_) index.reject(fmt::format("needs {} elements", stored_));
  return found;
}

Mesh build_mesh(const Vertices& vertices, const MeshNeeds& needs, const Deformation& deformation,
                const std::string& place, Warnings& warnings) {
  const Mode mode = mode_of(vertices.primitive());
  Mesh mesh{.positions = gather(vertices, vertices.attribute("POSITION", 3), vector_at),
            .colors = gather(vertices, vertices.attribute("COLOR_0", 3), vector_at)};
  if (mode >= Mode::Triangles) {
    read_surface(vertices, needs, place, warnings, mesh);
    mesh.triangles = triangles_of(draco_packing(vertices.primitive()) ? Mode::Triangles : mode, vertices.corners());
    if (mode == Mode::Triangles && vertices.corners().size() % 3 != 0)
      warnings.add(place, "ignored the corners of an unfinished triangle");
  }
  morph(vertices, needs, deformation.weights, mesh);
  if (deformation.joints) apply_skin(vertices, *deformation.joints, mesh);
  if (mode == Mode::Points) return point_cloud(mesh, vertices.corners(), place, warnings);
  if (mode < Mode::Triangles) return beaded_lines(mesh, mode, vertices.corners());
  if (std::ranges::all_of(mesh.alphas, [](float alpha) { return alpha >= 1; })) mesh.alphas = {};
  if (needs.tangents && mesh.tangents.empty() && !mesh.normals.empty()) generate_tangents(mesh);
  return mesh;
}

}  // namespace sundog::gltf
