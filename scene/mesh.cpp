#include "scene/mesh.h"

#include <algorithm>

#include "core/parallel.h"

namespace sundog {

void Mesh::set_positions(std::span<const Vec3d> points) {
  Boxd box;
  for (const Vec3d& point : points) {
    if (is_finite(point)) box.grow(point);
  }
  // An origin that is itself a float leaves coordinates that were floats exact, so neighbouring meshes still meet.
  const bool is_far = !box.empty() && length(box.center()) > 64 * length(box.size());
  origin = is_far ? box.center().as<float>().as<double>() : Vec3d{};
  positions.resize(points.size());
  std::ranges::transform(points, positions.begin(), [this](Vec3d point) { return (point - origin).as<float>(); });
}

void Mesh::compute_normals() {
  normals.assign(positions.size(), {});
  for (const auto& [a, b, c] : triangles) {
    const Vec3 facing = cross(positions[b] - positions[a], positions[c] - positions[a]);
    for (const uint32_t corner : {a, b, c}) normals[corner] += facing;
  }
  for (Vec3& normal : normals) normal = normalize_or(normal, {});
}

void Mesh::append(const Mesh& part) {
  const auto first = static_cast<uint32_t>(positions.size());
  for (const Triangle& triangle : part.triangles) triangles.push_back(triangle + splat(first));
  for (uint32_t i = 0; i < part.positions.size(); ++i) positions.push_back((part.position(i) - origin).as<float>());
  normals.insert(normals.end(), part.normals.begin(), part.normals.end());
  uvs.insert(uvs.end(), part.uvs.begin(), part.uvs.end());
  if (!normals.empty()) normals.resize(positions.size());
}

void decode_vertex_colors(std::vector<Rgb>& colors) {
  const float white =
      std::ranges::any_of(colors, [](Rgb color) { return is_finite(color) && max_component(color) > 1.5f; }) ? 255 : 1;
  parallel_for(colors.size(), [&](size_t i) { colors[i] = srgb_to_linear(saturate(colors[i] / white)); }, 1 << 14);
}

Mesh tessellate(int columns, int rows, const std::function<SurfaceSample(double, double)>& surface) {
  Mesh mesh;
  std::vector<Vec3d> points;
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const SurfaceSample sample = surface(static_cast<double>(column) / columns, static_cast<double>(row) / rows);
      points.push_back(sample.position);
      mesh.normals.push_back(sample.normal.as<float>());
      mesh.uvs.push_back(sample.uv);
    }
  }
  mesh.set_positions(points);
  if (std::ranges::all_of(mesh.normals, is_black)) mesh.normals.clear();

  const auto add = [&mesh](Triangle triangle) {
    const Vec3 a = mesh.positions[triangle.x], b = mesh.positions[triangle.y], c = mesh.positions[triangle.z];
    if (!(a == b || b == c || c == a)) mesh.triangles.push_back(triangle);  // a quad at a pole is one triangle
  };
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const auto first = static_cast<uint32_t>(row * (columns + 1) + column), above = first + columns + 1;
      add({first, first + 1, above + 1});
      add({first, above + 1, above});
    }
  }
  return mesh;
}

Mesh sphere_mesh(double radius, double z_min, double z_max, double sweep_degrees) {
  const double bottom = std::acos(clamp(z_min / radius, -1.0, 1.0)), top = std::acos(clamp(z_max / radius, -1.0, 1.0));
  return tessellate(192, 96, [&](double u, double v) {
    const double z = std::cos(std::lerp(bottom, top, v)), ring = std::sqrt(1 - z * z);
    const double angle = radians(std::fmod(u * sweep_degrees, 360));  // a full turn closes exactly
    const Vec3d normal{ring * std::cos(angle), ring * std::sin(angle), z};
    return SurfaceSample{normal * radius, normal, {static_cast<float>(u), static_cast<float>(v)}};
  });
}

Mesh quad_mesh(Vec3d corner, Vec3d side_u, Vec3d side_v) {
  return tessellate(1, 1, [&](double u, double v) {
    return SurfaceSample{corner + side_u * u + side_v * v, {}, {static_cast<float>(u), static_cast<float>(v)}};
  });
}

Mesh box_mesh(Vec3d size) {
  Mesh mesh;
  for (int face = 0; face < 6; ++face) {
    const double sign = face < 3 ? 1 : -1;
    Vec3d out{}, side_u{}, side_v{};
    out.set(face % 3, sign);
    side_u.set((face + 1) % 3, sign);
    side_v.set((face + 2) % 3, 1);
    mesh.append(quad_mesh((out - side_u - side_v) * size / 2, side_u * size, side_v * size));
  }
  return mesh;
}

std::shared_ptr<const Mesh> unit_box() {
  static const auto box = std::make_shared<const Mesh>(box_mesh(splat(1.0)));
  return box;
}

std::shared_ptr<const Mesh> unit_quad() {
  static const auto quad = std::make_shared<const Mesh>(quad_mesh({-0.5, 0, 0.5}, {1, 0, 0}, {0, 0, -1}));
  return quad;
}

}  // namespace sundog
