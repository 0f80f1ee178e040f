// Tangents in the manner of MikkTSpace, which normal maps are baked against: each triangle's direction of u, projected
// at a corner and weighted by its angle, is summed over the corners that agree in position, normal, texture coordinates
// and handedness.
#include <meshoptimizer.h>

#include "formats/gltf/primitive.h"

namespace sundog::gltf {
namespace {

/// The same number for vertices that differ in none of the three.
std::vector<uint32_t> weld(const Mesh& mesh) {
  const meshopt_Stream streams[] = {{mesh.positions.data(), sizeof(Vec3), sizeof(Vec3)},
                                    {mesh.normals.data(), sizeof(Vec3), sizeof(Vec3)},
                                    {mesh.uvs.data(), sizeof(Vec2), sizeof(Vec2)}};
  std::vector<uint32_t> groups(mesh.positions.size(), no_index);
  meshopt_generateVertexRemapMulti(groups.data(), &mesh.triangles.front().x, 3 * mesh.triangles.size(), groups.size(),
                                   streams, std::size(streams));
  return groups;
}

/// A sign of zero means that the texture coordinates give no direction.
Tangent triangle_tangent(const Mesh& mesh, Triangle triangle) {
  const auto [a, b, c] = triangle;
  const Vec3 edge1 = mesh.positions[b] - mesh.positions[a], edge2 = mesh.positions[c] - mesh.positions[a];
  const Vec2 step1 = mesh.uvs[b] - mesh.uvs[a], step2 = mesh.uvs[c] - mesh.uvs[a];
  const float area = step1.x * step2.y - step1.y * step2.x, sign = area > 0 ? 1.0f : area < 0 ? -1.0f : 0.0f;
  const bool opposes_normals = dot(cross(edge1, edge2), mesh.normals[a] + mesh.normals[b] + mesh.normals[c]) < 0;
  return {(edge1 * step2.y - edge2 * step1.y) * sign, opposes_normals ? -sign : sign};
}

uint32_t duplicate_vertex(Mesh& mesh, uint32_t vertex) {
  const auto repeat = [vertex](auto&... values) {
    ((values.empty() ? void() : values.push_back(values[vertex])), ...);
  };
  repeat(mesh.positions, mesh.normals, mesh.uvs, mesh.second_uvs, mesh.colors, mesh.alphas, mesh.tangents);
  return static_cast<uint32_t>(mesh.positions.size() - 1);
}

}  // namespace

void generate_tangents(Mesh& mesh) {
  if (mesh.triangles.empty()) return;
  const std::vector<uint32_t> groups = weld(mesh);
  std::vector<Vec3> sums(2 * groups.size());
  const auto sum_at = [&](uint32_t vertex, float sign) -> Vec3& {
    return sums[size_t{2} * groups[vertex] + (sign < 0 ? 1 : 0)];
  };
  std::vector<float> signs(mesh.triangles.size());
  for (size_t i = 0; i < signs.size(); ++i) {
    const Triangle triangle = mesh.triangles[i];
    const Tangent tangent = triangle_tangent(mesh, triangle);
    signs[i] = tangent.sign;
    for (int corner = 0; corner < 3; ++corner) {
      const uint32_t vertex = triangle[corner];
      const Vec3 normal = normalize_or(mesh.normals[vertex], {});
      const auto projected = [normal](Vec3 v) { return normalize_or(madd(normal, -dot(v, normal), v), {}); };
      const auto edge = [&](int step) {
        return projected(mesh.positions[triangle[(corner + step) % 3]] - mesh.positions[vertex]);
      };
      sum_at(vertex, tangent.sign) +=
          projected(tangent.direction) * std::acos(clamp(dot(edge(1), edge(2)), -1.0f, 1.0f));
    }
  }

  // A vertex on the seam of a mirrored texture becomes two.
  mesh.tangents.resize(groups.size());
  std::vector<uint32_t> twins(groups.size(), no_index);
  for (size_t i = 0; i < signs.size(); ++i) {
    for (int corner = 0; corner < 3 && signs[i] != 0; ++corner) {
      const uint32_t vertex = mesh.triangles[i][corner];
      if (mesh.tangents[vertex].sign == -signs[i]) {
        if (twins[vertex] == no_index) twins[vertex] = duplicate_vertex(mesh, vertex);
        mesh.triangles[i].set(corner, twins[vertex]);
      }
      mesh.tangents[mesh.triangles[i][corner]] = {normalize_or(sum_at(vertex, signs[i]), {}), signs[i]};
    }
  }
}

}  // namespace sundog::gltf
