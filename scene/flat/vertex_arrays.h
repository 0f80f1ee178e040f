// The arrays that shading reads of the primitives, and the part of them that some shapes take.
#pragma once

#include "core/arena.h"
#include "scene/flat/shape_writer.h"

namespace sundog {

struct VertexArrays {
  explicit VertexArrays(const MemoryMaker& maker) : triangles(maker), vertices(maker), extras(maker) {}

  Arena<Triangle> triangles;
  Arena<Vertex> vertices;
  Arena<VertexExtra> extras;
};

struct VertexRanges {
  VertexRanges() = default;
  VertexRanges(VertexArrays& arrays, ArraySizes sizes)
      : triangles(arrays.triangles.take(sizes.primitives)),
        vertices(arrays.vertices.take(sizes.vertices)),
        extras(arrays.extras.take(sizes.extras)) {}

  ArraySizes start() const { return {triangles.first, vertices.first, extras.first}; }
  void write(VertexArrays& arrays, const ShapeWriter& writer) const {
    arrays.triangles.write(triangles, writer.triangles);
    arrays.vertices.write(vertices, writer.vertices);
    arrays.extras.write(extras, writer.extras);
  }

  ArenaRange triangles, vertices, extras;
};

}  // namespace sundog
