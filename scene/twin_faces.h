// Faces that a file stores twice, once for each side, as ShapeNet and SketchUp do. Each of two twins is met only from
// its front, or they would fight over every ray.
#pragma once

#include <memory>

#include "scene/mesh.h"

namespace sundog {

/// The sum of these over a face's edges is its key. The other winding gives the negative, and a face that encloses
/// nothing gives 0. Only positions count, since twins seldom share their vertices.
uint64_t edge_key(Vec3d from, Vec3d to);

template <class Position>
uint64_t face_key(size_t corners, const Position& position) {
  uint64_t key = 0;
  for (size_t i = 0; i < corners; ++i) key += edge_key(position(i), position(i + 1 < corners ? i + 1 : 0));
  return key;
}

/// For each key, whether its negative is among them. Empty if that holds for none.
std::vector<uint8_t> find_twins(std::span<const uint64_t> keys);

/// Mesh::has_twin for the triangles that triangulate() makes of these polygons. Twins need not be cut alike.
std::vector<uint8_t> twin_triangles(std::span<const uint32_t> corners, std::span<const uint32_t> sizes,
                                    std::span<const Vec3d> points);

/// Marks the twins within and between meshes that share a space.
void mark_twins(std::span<Mesh* const> meshes);

}  // namespace sundog
