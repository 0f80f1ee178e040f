// The hierarchy of nodes, and how it stands at one moment.
#pragma once

#include "core/transform.h"
#include "formats/gltf/asset.h"

namespace sundog::gltf {

/// x, y, z, w.
using Quaternion = std::array<double, 4>;

struct NodePose {
  Vec3d translation{}, scale{1, 1, 1};
  Quaternion rotation{0, 0, 0, 1};  ///< Of any length.
  std::optional<Transform> matrix;  ///< Takes the place of those three.
  std::vector<double> weights;      ///< Of the mesh's morph targets; those that are missing are zero.
  bool is_animated = false;         ///< Its transform.

  Transform transform() const;
};

class Hierarchy {
 public:
  /// Throws unless the nodes form trees. They may be of any depth.
  explicit Hierarchy(const Asset& asset);

  /// As the file has them, without animation.
  const std::vector<NodePose>& rest() const { return rest_; }
  std::vector<Transform> to_world(const std::vector<NodePose>& poses) const;
  /// For each node, whether it or one above it is animated.
  std::vector<bool> moving(const std::vector<NodePose>& poses) const;
  /// The visible nodes of a scene, in the file's order. Without a scene, all.
  std::vector<uint32_t> nodes_of(const JsonNode& scene) const;

 private:
  JsonNode nodes_;
  std::vector<uint32_t> parents_, order_;  ///< In the order, parents come before their children.
  std::vector<NodePose> rest_;
};

/// From the 16 numbers of a matrix, column by column.
Transform transform_from(const std::array<double, 16>& matrix);

/// Gives a transform that flattens space to a plane a trace of thickness, so that it can be inverted. Nothing if it
/// leaves only a line or a point, which is how animations hide things.
std::optional<Transform> with_thickness(const Transform& transform);

/// How often EXT_mesh_gpu_instancing repeats the node's mesh; 1 without it.
size_t count_copies(const Asset& asset, const JsonNode& node);
/// In the node's space.
std::vector<Transform> copies_of(Asset& asset, const JsonNode& node);

}  // namespace sundog::gltf
