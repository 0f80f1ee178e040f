// The statements of an OBJ file, read in parallel.
#pragma once

#include <optional>

#include "core/error.h"
#include "core/file.h"
#include "scene/mesh.h"

namespace sundog {

/// Indices from zero, all in range.
struct ObjCorner {
  uint32_t position = 0, uv = no_index, normal = no_index;

  bool operator==(const ObjCorner&) const = default;
};

/// What one piece of the file holds besides vertices.
struct ObjPiece {
  /// A statement that depends on those in earlier pieces, with the lengths that the lists had when it came.
  struct Statement {
    std::string keyword, arguments;
    size_t line = 0, corners = 0, polygons = 0, dots = 0;
  };

  std::vector<ObjCorner> corners;
  std::vector<uint32_t> polygon_sizes;  ///< Each at least 3.
  std::vector<ObjCorner> dots;          ///< Of `p` statements.
  std::vector<Statement> statements;
};

struct ObjText {
  std::vector<Vec3d> points;
  std::vector<Vec3> normals;
  std::vector<Vec2> uvs;
  std::vector<Rgb> colors;  ///< Linear; none, or one a point.
  std::vector<ObjPiece> pieces;
};

ObjText read_obj_text(const Path& path, Warnings& warnings);

}  // namespace sundog
