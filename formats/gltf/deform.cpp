// Morph targets and linear blend skinning.
#include "formats/gltf/nodes.h"
#include "formats/gltf/primitive.h"

namespace sundog::gltf {
namespace {

constexpr size_t max_influence_sets = 16;

/// Four joints for each vertex, and their weights.
struct Influences {
  Accessor joints, weights;
};

std::vector<Influences> influences_of(const Vertices& vertices) {
  std::vector<Influences> sets;
  for (size_t set = 0; set < max_influence_sets; ++set) {
    const Influences next{vertices.attribute(fmt::format("JOINTS_{}", set), 4),
                          vertices.attribute(fmt::format("WEIGHTS_{}", set), 4)};
    if (!next.joints || !next.weights) break;
    sets.push_back(next);
  }
  return sets;
}

/// Weights are scaled to sum to 1, which quantised ones do not quite. A vertex without any follows the first joint.
Transform blend_joints(std::span<const Influences> sets, size_t element, std::span<const Transform> joints,
                       const JsonNode& primitive) {
  Transform sum{{}, {}, {}, {}};
  double total = 0;
  for (const Influences& set : sets) {
    for (size_t part = 0; part < 4; ++part) {
      const double weight = set.weights.number(element, part), index = set.joints.number(element, part);
      if (!(weight > 0)) continue;
      if (!(index >= 0 && index < static_cast<double>(joints.size())))
        primitive.reject(fmt::format("uses joint {} of a skin that has {}", index, joints.size()));
      const auto& [x, y, z, origin] = joints[static_cast<size_t>(index)];
      sum = {madd(x, weight, sum.x), madd(y, weight, sum.y), madd(z, weight, sum.z), madd(origin, weight, sum.origin)};
      total += weight;
    }
  }
  return total > 0 ? Transform{sum.x / total, sum.y / total, sum.z / total, sum.origin / total} : joints.front();
}

}  // namespace

void morph(const Vertices& vertices, const MeshNeeds& needs, std::span<const double> weights, Mesh& mesh) {
  for (size_t target = 0; target < min(weights.size(), vertices.primitive()["targets"].size()); ++target) {
    const auto weight = static_cast<float>(weights[target]);
    if (weight == 0) continue;
    const auto displace = [&]<class T>(std::vector<T>& values, const std::string& name, size_t width, auto add) {
      const Accessor by = values.empty() ? Accessor{} : vertices.displacement(target, name, width);
      for (size_t i = 0; by && i < values.size(); ++i) add(values[i], by, vertices.element(i));
    };
    const auto add_vector = [weight](Vec3& value, const Accessor& by, size_t i) { value += by.vector(i) * weight; };
    displace(mesh.positions, "POSITION", 3, add_vector);
    displace(mesh.normals, "NORMAL", 3, add_vector);
    displace(mesh.colors, "COLOR_0", 3, add_vector);
    displace(mesh.tangents, "TANGENT", 3,
             [&](Tangent& tangent, const Accessor& by, size_t i) { add_vector(tangent.direction, by, i); });
    displace(mesh.alphas, "COLOR_0", 3, [weight](float& alpha, const Accessor& by, size_t i) {
      if (by.width == 4) alpha += by.number(i, 3) * weight;
    });
    for (size_t slot = 0; slot < needs.uv_sets.size(); ++slot) {
      displace(slot == 0 ? mesh.uvs : mesh.second_uvs, fmt::format("TEXCOORD_{}", needs.uv_sets[slot]), 2,
               [weight](Vec2& uv, const Accessor& by, size_t i) {
                 uv = uv + Vec2{by.number(i, 0), -by.number(i, 1)} * weight;
               });
    }
  }
}

std::vector<Transform> joint_transforms(Asset& asset, const JsonNode& skin, std::span<const Transform> node_to_world) {
  const JsonNode joints = skin.get("joints");
  const Accessor unbind = asset.accessor(skin["inverseBindMatrices"], 16);
  if (joints.size() == 0) joints.reject("is empty");
  if (unbind && unbind.count < joints.size()) skin.reject("has fewer inverse bind matrices than joints");
  std::vector<Transform> transforms(joints.size());
  for (size_t i = 0; i < transforms.size(); ++i) {
    transforms[i] = node_to_world[joints.at(i).index_in(asset["nodes"])];
    if (!unbind) continue;
    std::array<double, 16> matrix{};
    for (size_t part = 0; part < matrix.size(); ++part) matrix[part] = unbind.number(i, part);
    transforms[i] = transforms[i] * transform_from(matrix);
  }
  return transforms;
}

void apply_skin(const Vertices& vertices, std::span<const Transform> joints, Mesh& mesh) {
  const std::vector<Influences> sets = influences_of(vertices);
  std::vector<Vec3d> points(mesh.positions.size());
  size_t mirrored = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    const Transform blend = blend_joints(sets, vertices.element(i), joints, vertices.primitive());
    points[i] = blend.point(mesh.positions[i].as<double>());
    mirrored += blend.determinant() < 0 ? 1 : 0;
    if (!mesh.normals.empty())
      mesh.normals[i] = normalize_or(inverse(blend).transposed(mesh.normals[i].as<double>()).as<float>(), {});
    if (mesh.tangents.empty()) continue;
    mesh.tangents[i].direction = blend.vector(mesh.tangents[i].direction.as<double>()).as<float>();
    if (blend.determinant() < 0) mesh.tangents[i].sign *= -1;
  }
  mesh.set_positions(points);
  if (2 * mirrored <= points.size()) return;
  for (Triangle& triangle : mesh.triangles) std::swap(triangle.y, triangle.z);  // the outside stays outside
}

}  // namespace sundog::gltf
