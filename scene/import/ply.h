// Stanford PLY: text and both byte orders, any property types, polygons and triangle strips.
#pragma once

#include "core/error.h"
#include "core/file.h"
#include "scene/mesh.h"

namespace sundog {

struct PlyFile {
  Mesh mesh;
  std::string texture;  ///< From a "comment TextureFile" line.
};

PlyFile read_ply(const Path& path, Warnings& warnings);

}  // namespace sundog
