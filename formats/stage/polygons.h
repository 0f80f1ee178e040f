// Meshes as modelling programs have them: polygons, with attributes that may differ from corner to corner.
#pragma once

#include "formats/json_node.h"
#include "scene/mesh.h"

namespace sundog::stage {

struct Polygons {
  /// It has an index for each corner, or none if it is absent.
  struct Attribute {
    std::vector<Vec3> values;
    std::vector<int> indices;
  };
  enum Slot : uint8_t { Normals, Uvs, SecondUvs, Colors, Alphas, Slots };
  struct Crease {
    int from, to;  ///< The same point, for a sharp corner.
    float sharpness;
  };

  std::vector<Vec3> points;
  std::vector<int> sizes, corners;
  std::vector<int> materials;  ///< Of each face. A hole has -1.
  size_t material_count = 1;
  std::array<Attribute, Slots> attributes;
  bool is_left_handed = false;
  float smooth_degrees = 0;  ///< Without normals, faces that meet at less than this are shaded as one.
  float point_radius = 0;    ///< If it has no faces.

  // In USD's words.
  std::string scheme, boundary, attribute_boundary;
  std::vector<Crease> creases;

  bool is_subdivided() const { return scheme == "catmullClark" || scheme == "loop"; }
};

/// All its indices are in range. A mesh or an attribute of which that is not true is left out, with a warning.
Polygons read_polygons(const JsonNode& node, std::span<const std::string> arrays, const std::string& place,
                       Warnings& warnings);
/// By OpenSubdiv, with the points on the limit surface. Any other mesh stays as it is.
Polygons subdivided(Polygons cage, int levels, const std::string& place);
/// One for each material.
std::vector<std::shared_ptr<const Mesh>> build_meshes(Polygons polygons);

}  // namespace sundog::stage
