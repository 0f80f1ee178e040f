// Stanford PLY: text and both byte orders, any property types, polygons and triangle strips.
#pragma once

#include "core/error.h"
#include "core/file.h"
#include "scene/mesh.h"

namespace sundog {

struct PlyFile {
  Mesh mesh;
  std::string texture;                ///< The first of `textures`, if there is one.
  std::vector<std::string> textures;  ///< From "comment TextureFile" lines.
  /// Which of them each triangle has, if the faces say. One past the last means none.
  std::vector<uint32_t> triangle_textures;
  std::vector<uint32_t> polygon_sizes;  ///< Their corners, in the order of the triangles.
};

PlyFile read_ply(const Path& path, Warnings& warnings, bool finds_twins = false);

}  // namespace sundog
