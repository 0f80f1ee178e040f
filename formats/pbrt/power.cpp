// An area light that is given by its power.
#include "formats/pbrt/entities.h"

namespace sundog::pbrt {
namespace {

double area_of(const Mesh& mesh, std::span<const Triangle> triangles, const Transform& transform) {
  double area = 0;
  for (const auto& [a, b, c] : triangles) {
    const Vec3d first = mesh.position(a);
    area += length(cross(transform.vector(mesh.position(b) - first), transform.vector(mesh.position(c) - first))) / 2;
  }
  return area;
}

Mesh extracted(const Mesh& mesh, std::span<const Triangle> triangles) {
  Mesh part{.origin = mesh.origin};
  for (const auto& [a, b, c] : triangles) {
    part.triangles.push_back(splat(static_cast<uint32_t>(part.positions.size())) + Triangle{0, 1, 2});
    for (const uint32_t vertex : {a, b, c}) {
      part.positions.push_back(mesh.positions[vertex]);
      if (!mesh.normals.empty()) part.normals.push_back(mesh.normals[vertex]);
      if (!mesh.uvs.empty()) part.uvs.push_back(mesh.uvs[vertex]);
    }
  }
  return part;
}

}  // namespace

std::vector<Shape> with_power(Shape shape, double power, const PbrtShapes& parts, const Scene& scene) {
  const Emission emission = shape.appearance.emission;
  const uint32_t texture = emission.radiance.texture;
  const double brightness = texture == no_index ? 1 : scene.images[scene.textures[texture].image]->mean_luminance();
  const auto with_area = [&](double area) {
    const double unscaled = std::numbers::pi * area * brightness * (emission.is_two_sided ? 2 : 1);
    shape.appearance.emission.radiance.value =
        emission.radiance.value * static_cast<float>(unscaled > 0 ? min(power / unscaled, 1e30) : 1);
    return shape;
  };
  const std::shared_ptr<const Mesh> mesh = shape.mesh;
  if (!mesh) return {with_area(4 * std::numbers::pi * square(shape.radius))};
  const std::span<const Triangle> triangles = mesh->triangles;
  if (parts.is_quadric || triangles.empty()) return {with_area(area_of(*mesh, triangles, {}))};

  // Neighbours of one area stay together.
  std::vector<Shape> pieces;
  size_t first = 0, end = 0;
  double area = 0;
  const auto close_piece = [&] {
    if (end - first < triangles.size())
      shape.mesh = std::make_shared<Mesh>(extracted(*mesh, triangles.subspan(first, end - first)));
    pieces.push_back(with_area(area));
    first = end;
  };
  for (size_t part = 0; end < triangles.size(); ++part) {
    const size_t count = parts.triangles.empty() ? 1 : parts.triangles[part];
    const double own = area_of(*mesh, triangles.subspan(end, count), shape.to_object);
    if (end > first && !(std::abs(own - area) <= 1e-5 * area)) close_piece();
    if (end == first) area = own;
    end += count;
  }
  close_piece();
  return pieces;
}

}  // namespace sundog::pbrt
