#include <algorithm>

#include "core/text.h"
#include "formats/limits.h"
#include "formats/pbrt/entities.h"
#include "formats/pbrt/subdivision.h"
#include "formats/ply/ply.h"

namespace sundog::pbrt {
namespace {

constexpr int circle_segments = 256, patch_segments = 16;

std::vector<Vec3d> read_points(Parameters& parameters, std::string_view name) {
  const std::vector<double>& values = parameters.numbers(name, 3);
  std::vector<Vec3d> points;
  points.reserve(values.size() / 3);
  for (size_t i = 0; i < values.size(); i += 3) points.push_back({values[i], values[i + 1], values[i + 2]});
  return points;
}

/// A mesh's vertices, and its indices in groups of `corners`.
std::pair<Mesh, std::vector<uint32_t>> read_indexed(Parameters& parameters, size_t corners) {
  const std::vector<Vec3d> points = read_points(parameters, "P");
  if (points.empty()) parameters.reject("P", "is missing");
  Mesh mesh;
  mesh.set_positions(points);
  for (const Vec3d& normal : read_points(parameters, "N")) mesh.normals.push_back(normal.as<float>());
  const std::string_view uv_name = parameters.has("uv") ? "uv" : "st";
  const std::vector<double>& uvs = parameters.numbers(uv_name, 2);
  for (size_t i = 0; i < uvs.size(); i += 2)
    mesh.uvs.push_back({static_cast<float>(uvs[i]), static_cast<float>(uvs[i + 1])});
  const auto discard_misfit = [&](std::string_view name, auto& values) {
    if (values.empty() || values.size() == points.size()) return;
    parameters.warn(
        fmt::format("ignored {}, which has {} entries for {} vertices", quote(name), values.size(), points.size()));
    values.clear();
  };
  discard_misfit("N", mesh.normals);
  discard_misfit(uv_name, mesh.uvs);
  parameters.ignore({"faceIndices"});

  std::vector<uint32_t> indices;
  const std::span<const double> listed = parameters.numbers("indices", 1);
  const size_t excess = listed.size() % corners;
  if (excess > 0)
    parameters.warn(fmt::format("ignored {} of the indices, whose number is not a multiple of {}", excess, corners));
  for (const double index : listed.first(listed.size() - excess)) {
    if (!(index >= 0 && index < static_cast<double>(points.size())) || index != std::floor(index)) {
      parameters.reject(
          "indices", fmt::format("has index {}, which is out of range: there are {} vertices", index, points.size()));
    }
    indices.push_back(static_cast<uint32_t>(index));
  }
  if (!parameters.has("indices")) {
    if (points.size() != corners) parameters.reject("indices", "is missing");
    for (uint32_t index = 0; index < corners; ++index) indices.push_back(index);
  }
  return {std::move(mesh), std::move(indices)};
}

Mesh triangle_mesh(Parameters& parameters) {
  auto [mesh, indices] = read_indexed(parameters, 3);
  for (size_t i = 0; i < indices.size(); i += 3) mesh.triangles.push_back({indices[i], indices[i + 1], indices[i + 2]});
  return std::move(mesh);
}

/// A patch is two triangles if it is a parallelogram, a coarse grid if it is flat, and otherwise a fine one.
Mesh bilinear_mesh(Parameters& parameters, PbrtShapes* parts) {
  const auto [source, indices] = read_indexed(parameters, 4);
  Mesh mesh{.origin = source.origin};
  for (size_t first = 0; first < indices.size(); first += 4) {
    const auto blend = [corner = &indices[first]](const auto& values, double u, double v) {
      const auto weight = [](double value) { return static_cast<float>(value); };
      return values[corner[0]] * weight((1 - u) * (1 - v)) + values[corner[1]] * weight(u * (1 - v)) +
             values[corner[2]] * weight((1 - u) * v) + values[corner[3]] * weight(u * v);
    };
    const auto at = [&](double u, double v) { return blend(source.positions, u, v).template as<double>(); };
    const Vec3d twist = at(1, 1) - at(1, 0) - at(0, 1) + at(0, 0),
                facing = cross(at(1, 1) - at(0, 0), at(0, 1) - at(1, 0));
    const double tolerance = 1e-5 * length(at(1, 1) - at(0, 0));
    const int segments = length(twist) <= tolerance                                   ? 1
                         : std::abs(dot(twist, facing)) <= tolerance * length(facing) ? 4
                                                                                      : patch_segments;
    const size_t before = mesh.triangles.size();
    mesh.append(tessellate(segments, segments, [&](double u, double v) {
      const Vec3d normal = source.normals.empty() ? cross(at(1, v) - at(0, v), at(u, 1) - at(u, 0))
                                                  : blend(source.normals, u, v).template as<double>();
      const Vec2 uv = source.uvs.empty() ? Vec2{static_cast<float>(u), static_cast<float>(v)} : blend(source.uvs, u, v);
      return SurfaceSample{source.origin + at(u, v), length(normal) > 0 ? normalize(normal) : facing, uv};
    }));
    if (parts != nullptr) parts->triangles.push_back(static_cast<uint32_t>(mesh.triangles.size() - before));
  }
  return mesh;
}

Mesh round_mesh(Parameters& parameters, bool is_disk) {
  const double radius = parameters.number("radius", 1, 0), sweep = clamp(parameters.number("phimax", 360), 0.0, 360.0);
  const double inner = is_disk ? parameters.number("innerradius", 0, 0, radius) : radius;
  const double bottom = is_disk ? parameters.number("height", 0) : parameters.number("zmin", -1);
  const double top = is_disk ? bottom : parameters.number("zmax", 1);
  // The polygon is as large as the circle, so a disk light keeps its power.
  const double step = radians(sweep) / circle_segments, widening = step > 0 ? std::sqrt(step / std::sin(step)) : 1;
  return tessellate(circle_segments, is_disk ? 4 : 1, [&](double u, double v) {
    const double angle = radians(std::fmod(u * sweep, 360));
    const Vec3d outward{std::cos(angle), std::sin(angle), 0};
    const Vec3d position = outward * (std::lerp(radius, inner, v) * widening) +
                           Vec3d{0, 0, std::lerp(min(bottom, top), max(bottom, top), v)};
    return SurfaceSample{position, is_disk ? Vec3d{} : outward, {static_cast<float>(u), static_cast<float>(v)}};
  });
}

Shape sphere(Parameters& parameters) {
  const double radius = parameters.number("radius", 1, 0), sweep = clamp(parameters.number("phimax", 360), 0.0, 360.0);
  const double a = parameters.number("zmin", -radius), b = parameters.number("zmax", radius);
  if (min(a, b) <= -radius && max(a, b) >= radius && sweep == 360) return {.radius = radius};
  return mesh_shape(sphere_mesh(radius, min(a, b), max(a, b), sweep), 0);
}

Shape ply_shape(Parameters& parameters, PbrtShapes* parts, ImportContext& context) {
  const auto mesh = std::make_shared<Mesh>();
  context.later(parameters.place(), [mesh, parts, path = parameters.file("filename"), &warnings = context.warnings] {
    PlyFile file = read_ply(path, warnings);
    *mesh = std::move(file.mesh);
    for (size_t i = 0; parts != nullptr && i < file.polygon_sizes.size(); ++i)
      parts->triangles.push_back(file.polygon_sizes[i] - 2);
    if (mesh->triangles.empty()) warnings.add(path.string(), "the file has no faces, and is left out");
  });
  return {.mesh = mesh, .uses_vertex_colors = false};
}

Shape subdivided_shape(Parameters& parameters, uint64_t& subdivided, ImportContext& context) {
  const auto levels = static_cast<int>(parameters.number("levels", 3, 0, 1e9));
  parameters.ignore({"scheme"});
  const auto mesh = std::make_shared<Mesh>(triangle_mesh(parameters));
  if (!mesh->uvs.empty()) parameters.warn("ignored the texture coordinates of a subdivision surface, as pbrt does");
  const double triangles = std::ldexp(static_cast<double>(mesh->triangles.size()), 2 * min(levels, 100));
  if (triangles > static_cast<double>(max_subdivided_triangles - subdivided)) {
    parameters.reject("levels", fmt::format("is {}, which takes subdivision past its limit of {} triangles in a scene",
                                            levels, max_subdivided_triangles));
  }
  subdivided += static_cast<uint64_t>(triangles);
  if (triangles > 0) context.later(parameters.place(), [mesh, levels] { *mesh = loop_subdivided(*mesh, levels); });
  return {.mesh = mesh};
}

}  // namespace

std::optional<Shape> make_shape(const std::string& type, Parameters& parameters, uint64_t& subdivided,
                                PbrtShapes* parts, ImportContext& context) {
  if (parts != nullptr) parts->is_quadric = type == "sphere" || type == "disk" || type == "cylinder";
  if (type == "plymesh") return ply_shape(parameters, parts, context);
  if (type == "trianglemesh") return mesh_shape(triangle_mesh(parameters), 0);
  if (type == "sphere") return sphere(parameters);
  if (type == "bilinearmesh") return mesh_shape(bilinear_mesh(parameters, parts), 0);
  if (type == "disk" || type == "cylinder") return mesh_shape(round_mesh(parameters, type == "disk"), 0);
  if (type == "loopsubdiv") return subdivided_shape(parameters, subdivided, context);
  parameters.substitute("the shape " + quote(type), "it is left out");
  return std::nullopt;
}

}  // namespace sundog::pbrt
