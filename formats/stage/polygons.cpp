#include "formats/stage/polygons.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/text.h"
#include "scene/twin_faces.h"

namespace sundog::stage {
namespace {

template <class T>
std::vector<T> array_of(const JsonNode& number, std::span<const std::string> arrays) {
  std::vector<T> values(number ? arrays[number.whole()].size() / sizeof(T) : 0);
  if (!values.empty())
    std::memcpy(static_cast<void*>(values.data()), arrays[number.whole()].data(), values.size() * sizeof(T));
  return values;
}

bool are_within(const std::vector<int>& indices, size_t count) {
  return std::ranges::all_of(indices, [count](int index) { return static_cast<size_t>(index) < count; });
}

/// Nothing if it has too few values.
std::optional<Polygons::Attribute> read_attribute(const JsonNode& node, const Polygons& mesh,
                                                  std::span<const std::string> arrays) {
  const std::vector<float> numbers = array_of<float>(node["values"], arrays);
  const std::vector<int> indices = array_of<int>(node["indices"], arrays);
  const size_t width = max<size_t>(node["width"].whole(), 1);
  Polygons::Attribute attribute;
  for (size_t i = 0; i + width <= numbers.size(); i += width)
    attribute.values.push_back(
        {numbers[i], numbers[i + min<size_t>(1, width - 1)], numbers[i + min<size_t>(2, width - 1)]});
  const std::string_view rate = node["interpolation"].text("vertex");
  std::vector<int>& chosen = attribute.indices = mesh.corners;
  if (rate == "faceVarying") std::iota(chosen.begin(), chosen.end(), 0);
  auto next = chosen.begin();
  for (size_t face = 0; face < mesh.sizes.size() && (rate == "uniform" || rate == "constant"); ++face)
    next = std::fill_n(next, mesh.sizes[face], rate == "uniform" ? face : 0);
  if (!indices.empty() && !are_within(chosen, indices.size())) return std::nullopt;
  for (int& index : chosen) index = indices.empty() ? index : indices[index];
  return are_within(chosen, attribute.values.size()) ? std::optional(std::move(attribute)) : std::nullopt;
}

/// Each corner gets the mean normal of the faces around its point that are near enough to its own.
Polygons::Attribute smooth_normals(const Polygons& mesh) {
  constexpr size_t most_compared = 64;
  std::vector<Vec3> areas, facings;
  std::vector<int> face_of(mesh.corners.size()), next_at_point(mesh.corners.size()),
      first_at_point(mesh.points.size(), -1);
  for (int face = 0, first = 0; face < std::ssize(mesh.sizes); first += mesh.sizes[face++]) {
    const auto side = [&](int corner) { return mesh.points[mesh.corners[corner]] - mesh.points[mesh.corners[first]]; };
    Vec3 area{};
    for (int corner = first; corner < first + mesh.sizes[face]; ++corner) {
      face_of[corner] = face;
      next_at_point[corner] = std::exchange(first_at_point[mesh.corners[corner]], corner);
      if (corner > first) area += cross(side(corner - 1), side(corner));
    }
    areas.push_back(mesh.is_left_handed ? -area : area);
    facings.push_back(normalize_or(areas.back(), {}));
  }
  Polygons::Attribute normals{std::vector<Vec3>(mesh.corners.size()), std::vector<int>(mesh.corners.size())};
  std::iota(normals.indices.begin(), normals.indices.end(), 0);
  const auto least_cosine = static_cast<float>(std::cos(radians(mesh.smooth_degrees)));
  for (size_t corner = 0; corner < mesh.corners.size(); ++corner) {
    const Vec3 own = facings[face_of[corner]];
    Vec3 total{};
    size_t compared = 0;
    for (int other = first_at_point[mesh.corners[corner]]; other >= 0 && compared++ < most_compared;
         other = next_at_point[other])
      total += dot(facings[face_of[other]], own) >= least_cosine ? areas[face_of[other]] : Vec3{};
    normals.values[corner] = normalize_or(total, own);
  }
  return normals;
}

/// Of these faces, each given by its first corner and its size. Corners that agree in everything share a vertex.
Mesh welded_mesh(const Polygons& from, const std::vector<std::pair<int, int>>& faces,
                 std::vector<uint32_t>& last_at_point) {
  constexpr size_t most_compared = 16;
  const auto value = [&](size_t slot, int corner) {
    const Polygons::Attribute& attribute = from.attributes[slot];
    return attribute.indices.empty() ? Vec3{} : attribute.values[attribute.indices[corner]];
  };
  std::vector<int> sources;  // each vertex's first corner
  std::vector<uint32_t> earlier_at_point, corners, sizes;
  for (const auto& [first, size] : faces) {
    sizes.push_back(size);
    for (int i = 0; i < size; ++i) {
      const int corner = first + (from.is_left_handed ? (size - i) % size : i);
      uint32_t vertex = last_at_point[from.corners[corner]];
      for (size_t slot = 0, compared = 0; vertex != no_index && slot < Polygons::Slots;) {
        if (value(slot, corner) == value(slot, sources[vertex])) {
          ++slot;
        } else {
          vertex = ++compared < most_compared ? earlier_at_point[vertex] : no_index;
          slot = 0;
        }
      }
      if (vertex == no_index) {
        earlier_at_point.push_back(
            std::exchange(last_at_point[from.corners[corner]], vertex = static_cast<uint32_t>(sources.size())));
        sources.push_back(corner);
      }
      corners.push_back(vertex);
    }
  }
  Mesh mesh;
  std::vector<Vec3d> points;
  const auto has = [&](Polygons::Slot slot) { return !from.attributes[slot].indices.empty(); };
  for (const int corner : sources) {
    last_at_point[from.corners[corner]] = no_index;
    points.push_back(from.points[from.corners[corner]].as<double>());
    const Vec3 uv = value(Polygons::Uvs, corner), second_uv = value(Polygons::SecondUvs, corner);
    if (has(Polygons::Normals)) mesh.normals.push_back(normalize_or(value(Polygons::Normals, corner), {}));
    if (has(Polygons::Uvs)) mesh.uvs.push_back({uv.x, uv.y});
    if (has(Polygons::SecondUvs)) mesh.second_uvs.push_back({second_uv.x, second_uv.y});
    if (has(Polygons::Colors)) mesh.colors.push_back(saturate(value(Polygons::Colors, corner)));
    if (has(Polygons::Alphas)) mesh.alphas.push_back(saturate(value(Polygons::Alphas, corner)).x);
  }
  mesh.set_positions(points);
  triangulate(corners, sizes, points, mesh.triangles);
  mesh.has_twin = twin_triangles(corners, sizes, points);
  return mesh;
}

}  // namespace

Polygons read_polygons(const JsonNode& node, std::span<const std::string> arrays, const std::string& place,
                       Warnings& warnings) {
  Polygons mesh{.points = array_of<Vec3>(node["points"], arrays),
                .sizes = array_of<int>(node["sizes"], arrays),
                .corners = array_of<int>(node["corners"], arrays),
                .material_count = node["subsets"].size() + 1,
                .is_left_handed = node["left_handed"].boolean(),
                .smooth_degrees = static_cast<float>(node["smooth_degrees"].number_or(0)),
                .point_radius = static_cast<float>(node["point_radius"].number_or(0)),
                .scheme = node["scheme"].string(),
                .boundary = node["boundary"].string(),
                .attribute_boundary = node["attribute_boundary"].string()};
  if (mesh.point_radius > 0) {  // each point stands for a face
    mesh.sizes.assign(mesh.points.size(), 1);
    mesh.corners.resize(mesh.points.size());
    std::iota(mesh.corners.begin(), mesh.corners.end(), 0);
  }
  if (!are_within(mesh.corners, mesh.points.size()) || !are_within(mesh.sizes, mesh.corners.size() + 1) ||
      std::reduce(mesh.sizes.begin(), mesh.sizes.end(), int64_t{0}) != std::ssize(mesh.corners)) {
    warnings.add(place, "left out a mesh whose faces do not fit its points");
    return {.material_count = mesh.material_count};
  }
  mesh.materials.resize(mesh.sizes.size());
  const auto assign = [&](const JsonNode& faces, int material) {
    for (const int face : array_of<int>(faces, arrays)) {
      if (static_cast<size_t>(face) < mesh.materials.size()) mesh.materials[face] = material;
    }
  };
  for (size_t i = 1; i < mesh.material_count; ++i) assign(node["subsets"].at(i - 1), static_cast<int>(i));
  assign(node["holes"], -1);
  constexpr std::string_view keys[] = {"normals", "uvs", "second_uvs", "colors", "alphas"};
  for (size_t slot = 0; slot < Polygons::Slots; ++slot) {
    if (!node[keys[slot]]) continue;
    std::optional<Polygons::Attribute> attribute = read_attribute(node[keys[slot]], mesh, arrays);
    if (!attribute) warnings.add(place, "left out a mesh's {}, which do not fit its faces", keys[slot]);
    mesh.attributes[slot] = std::move(attribute).value_or(Polygons::Attribute{});
  }
  for (const JsonNode& crease : node["creases"].items()) {
    const Vec3d numbers = crease.vector();
    if (min(numbers.x, numbers.y) >= 0 && max(numbers.x, numbers.y) < static_cast<double>(mesh.points.size()))
      mesh.creases.push_back({static_cast<int>(numbers.x), static_cast<int>(numbers.y), static_cast<float>(numbers.z)});
  }
  return mesh;
}

std::vector<std::shared_ptr<const Mesh>> build_meshes(Polygons polygons) {
  if (polygons.attributes[Polygons::Normals].indices.empty() && polygons.smooth_degrees > 0)
    polygons.attributes[Polygons::Normals] = smooth_normals(polygons);
  std::vector<std::vector<std::pair<int, int>>> faces(polygons.material_count);
  for (int face = 0, first = 0; face < std::ssize(polygons.sizes); first += polygons.sizes[face++]) {
    if (polygons.materials[face] >= 0 && (polygons.sizes[face] >= 3 || polygons.point_radius > 0))
      faces[polygons.materials[face]].emplace_back(first, polygons.sizes[face]);
  }
  std::vector<uint32_t> last_at_point(polygons.points.size(), no_index);
  std::vector<std::shared_ptr<const Mesh>> meshes;
  for (const auto& own : faces) {
    Mesh mesh = welded_mesh(polygons, own, last_at_point);
    mesh.point_radius = polygons.point_radius;
    meshes.push_back(std::make_shared<Mesh>(std::move(mesh)));
  }
  return meshes;
}

}  // namespace sundog::stage
