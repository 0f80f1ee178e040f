// From a glTF primitive to a Mesh.
#pragma once

#include "core/transform.h"
#include "formats/gltf/compression.h"
#include "scene/mesh.h"

namespace sundog::gltf {

enum class Drawing : uint8_t { Points, Lines, Triangles };

Drawing drawing_of(const JsonNode& primitive);
/// The work of building it, as the corners of so many plain triangles. Nothing is decoded.
uint64_t cost_in_corners(const Asset& asset, const JsonNode& primitive);

/// What a material needs of a mesh. The rest is not read, since it would slow the render.
struct MeshNeeds {
  std::vector<uint64_t> uv_sets;  ///< Up to two of the file's.
  bool tangents = false, alphas = false;

  auto operator<=>(const MeshNeeds&) const = default;
};

struct Deformation {
  std::vector<double> weights;                           ///< Of the morph targets.
  std::shared_ptr<const std::vector<Transform>> joints;  ///< From the mesh's space to the world's, if it is skinned.
};

/// One primitive's vertices, of which it may use only a few.
class Vertices {
 public:
  /// `draco` is empty unless the primitive is compressed.
  Vertices(Asset& asset, const JsonNode& primitive, const DracoMesh& draco);

  /// Empty if there is none. Throws unless it has `width` components for every vertex.
  Accessor attribute(const std::string& name, size_t width) const;
  /// The same for a morph target.
  Accessor displacement(size_t target, const std::string& name, size_t width) const;

  const JsonNode& primitive() const { return primitive_; }
  /// They count among the vertices that are used.
  const std::vector<uint32_t>& corners() const { return corners_; }
  size_t size() const { return used_.empty() ? stored_ : used_.size(); }
  /// Where the attributes have a used vertex.
  size_t element(size_t vertex) const { return used_.empty() ? vertex : used_[vertex]; }

 private:
  Asset& asset_;
  JsonNode primitive_;
  const DracoMesh& draco_;
  size_t stored_ = 0;
  std::vector<uint32_t> corners_, used_;
};

Mesh build_mesh(const Vertices& vertices, const MeshNeeds& needs, const Deformation& deformation,
                const std::string& place, Warnings& warnings);

void morph(const Vertices& vertices, const MeshNeeds& needs, std::span<const double> weights, Mesh& mesh);
/// From the mesh's space to the world's, for each of a skin's joints.
std::vector<Transform> joint_transforms(Asset& asset, const JsonNode& skin, std::span<const Transform> node_to_world);
void apply_skin(const Vertices& vertices, std::span<const Transform> joints, Mesh& mesh);

/// Smooth ones, from the normals and the first texture coordinates. It may add vertices.
void generate_tangents(Mesh& mesh);

}  // namespace sundog::gltf
