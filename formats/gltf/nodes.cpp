#include "formats/gltf/nodes.h"

namespace sundog::gltf {
namespace {

NodePose rest_pose(const Asset& asset, const JsonNode& node) {
  NodePose pose{.translation = node["translation"].vector_or({}), .scale = node["scale"].vector_or({1, 1, 1})};
  node["rotation"].read(pose.rotation);
  if (std::array<double, 16> matrix{}; node["matrix"]) {
    node["matrix"].read(matrix);
    pose.matrix = transform_from(matrix);
  }
  const JsonNode weights = node["weights"] ? node["weights"] : asset.entry("meshes", node["mesh"])["weights"];
  pose.weights.resize(weights.size());
  weights.read(pose.weights);
  return pose;
}

JsonNode copy_attributes(const JsonNode& node) { return node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]; }

}  // namespace

Transform transform_from(const std::array<double, 16>& matrix) {
  const auto column = [&matrix](size_t first) { return Vec3d{matrix[first], matrix[first + 1], matrix[first + 2]}; };
  return {column(0), column(4), column(8), column(12)};
}

std::optional<Transform> with_thickness(const Transform& transform) {
  const auto& [x, y, z, origin] = transform;
  if (is_invertible(transform) || !is_finite(x + y + z + origin)) return transform;
  // All three are normal to the plane, and their lengths along it give the direction that is lost.
  const Transform areas{cross(y, z), cross(z, x), cross(x, y), {}};
  const Vec3d sizes{length(areas.x), length(areas.y), length(areas.z)};
  if (!(max_component(sizes) > 1e-9 * (dot(x, x) + dot(y, y) + dot(z, z)))) return std::nullopt;
  const Vec3d normal = normalize(areas.vector(unit_vector(largest_axis(sizes)).as<double>()));
  const Vec3d lost = normalize(areas.transposed(normal)) * (1e-4 * std::sqrt(max_component(sizes)));
  return Transform{x + normal * lost.x, y + normal * lost.y, z + normal * lost.z, origin};
}

Transform NodePose::transform() const {
  if (matrix) return *matrix;
  const Vec3d axis{rotation[0], rotation[1], rotation[2]};
  const double norm = dot(axis, axis) + square(rotation[3]);
  const auto turned = [&](Vec3d v) {
    return norm > 0 ? v + cross(axis, cross(axis, v) + v * rotation[3]) * (2 / norm) : v;
  };
  return {turned({scale.x, 0, 0}), turned({0, scale.y, 0}), turned({0, 0, scale.z}), translation};
}

Hierarchy::Hierarchy(const Asset& asset) : nodes_(asset["nodes"]), parents_(nodes_.size(), no_index) {
  rest_.reserve(parents_.size());
  uint64_t weights = 0;
  for (uint32_t node = 0; node < parents_.size(); ++node) {
    rest_.push_back(rest_pose(asset, nodes_.at(node)));
    weights += rest_.back().weights.size();
    if (weights > asset.plausible_count()) nodes_.reject("have more morph weights than the file can account for");
    for (const JsonNode& child : nodes_.at(node)["children"].items()) {
      uint32_t& parent = parents_[child.index_in(nodes_)];
      if (parent != no_index) child.reject("names a node that already has a parent");
      parent = node;
    }
  }
  order_.reserve(parents_.size());
  for (uint32_t node = 0; node < parents_.size(); ++node) {
    if (parents_[node] == no_index) order_.push_back(node);
  }
  for (size_t next = 0; next < order_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    for (const JsonNode& child : nodes_.at(order_[next])["children"].items()) order_.push_back(child.index_in(nodes_));
  }
  if (order_.size() < parents_.size()) nodes_.reject("are their own ancestors, in a cycle");
}

std::vector<Transform> Hierarchy::to_world(const std::vector<NodePose>& poses) const {
  std::vector<Transform> world(poses.size());
  for (const uint32_t node : order_)
    world[node] =
        parents_[node] == no_index ? poses[node].transform() : world[parents_[node]] * poses[node].transform();
  return world;
}

std::vector<bool> Hierarchy::moving(const std::vector<NodePose>& poses) const {
  std::vector<bool> moves(poses.size());
  for (const uint32_t node : order_)
    moves[node] = poses[node].is_animated || (parents_[node] != no_index && moves[parents_[node]]);
  return moves;
}

std::vector<uint32_t> Hierarchy::nodes_of(const JsonNode& scene) const {
  std::vector<bool> is_shown(parents_.size());
  for (const JsonNode& root : scene["nodes"].items()) is_shown[root.index_in(nodes_)] = true;
  for (const uint32_t node : order_) {
    const bool is_reached = is_shown[node] || (parents_[node] == no_index ? !scene : is_shown[parents_[node]]);
    is_shown[node] = is_reached && nodes_.at(node)["extensions"]["KHR_node_visibility"]["visible"].boolean(true);
  }
  std::vector<uint32_t> shown;
  for (uint32_t node = 0; node < parents_.size(); ++node) {
    if (is_shown[node]) shown.push_back(node);
  }
  return shown;
}

size_t count_copies(const Asset& asset, const JsonNode& node) {
  const auto attributes = copy_attributes(node).members();
  return attributes.empty() ? 1 : asset.layout(attributes.front().second).count;
}

std::vector<Transform> copies_of(Asset& asset, const JsonNode& node) {
  const JsonNode attributes = copy_attributes(node);
  const size_t count = count_copies(asset, node);
  const Accessor places = asset.accessor(attributes["TRANSLATION"], 3),
                 turns = asset.accessor(attributes["ROTATION"], 4), sizes = asset.accessor(attributes["SCALE"], 3);
  for (const Accessor* given : {&places, &turns, &sizes}) {
    if (*given && given->count != count) attributes.reject("differ in their counts");
  }
  std::vector<Transform> copies(count);
  for (size_t i = 0; i < count; ++i) {
    NodePose pose;
    if (places) pose.translation = places.vector(i).as<double>();
    if (turns) pose.rotation = {turns.number(i, 0), turns.number(i, 1), turns.number(i, 2), turns.number(i, 3)};
    if (sizes) pose.scale = sizes.vector(i).as<double>();
    copies[i] = pose.transform();
  }
  return copies;
}

}  // namespace sundog::gltf
