// Triangle meshes in host memory.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/box.h"
#include "core/color.h"

namespace sundog {

using Triangle = Vector3<uint32_t>;

struct Tangent {
  Vec3 direction;
  float sign;  ///< The bitangent, which a normal map's green follows, is this times normal x direction.
};

/// Each attribute is empty or has one entry a position. Indices are in range.
struct Mesh {
  Vec3d origin{};  ///< Added to the positions; it keeps the precision of a model far from zero.
  std::vector<Vec3> positions, normals;
  std::vector<Vec2> uvs;
  std::vector<Rgb> colors;
  std::vector<Triangle> triangles;
  std::vector<Vec2> second_uvs;
  std::vector<Tangent> tangents;  ///< Without them, each triangle's follow from the first texture coordinates.
  std::vector<float> alphas;      ///< Multiply the shape's.
  /// If positive, a mesh without triangles is a cloud of spheres of this size, one at each position.
  float point_radius = 0;
  std::vector<uint8_t> has_twin;  ///< Empty, or for each triangle: see twin_faces.h.

  bool is_point_cloud() const { return triangles.empty() && point_radius > 0; }
  size_t primitives() const { return is_point_cloud() ? positions.size() : triangles.size(); }
  bool has_extras() const { return !second_uvs.empty() || !tangents.empty() || !alphas.empty(); }

  void set_positions(std::span<const Vec3d> points);
  /// At each vertex, the mean of its triangles' normals by their areas.
  void compute_normals();
  /// For meshes that have texture coordinates and no colours.
  void append(const Mesh& part);
  Vec3d position(uint32_t vertex) const { return origin + positions[vertex].as<double>(); }
};

/// From sRGB as files store it: up to 1, or up to 255 if any value is well over 1.
void decode_vertex_colors(std::vector<Rgb>& colors);

/// Appends n - 2 triangles for each polygon of n corners, which may be concave or have bridged holes.
/// `corners` lists the polygons one after another.
void triangulate(std::span<const uint32_t> corners, std::span<const uint32_t> sizes, std::span<const Vec3d> points,
                 std::vector<Triangle>& triangles);

struct SurfaceSample {
  Vec3d position, normal;
  Vec2 uv;
};

/// A grid of quads over (u, v) in the unit square, wound along du x dv. Normals that are zero are left out.
Mesh tessellate(int columns, int rows, const std::function<SurfaceSample(double u, double v)>& surface);

/// Part of a sphere about the z axis, with pbrt's texture coordinates.
Mesh sphere_mesh(double radius, double z_min, double z_max, double sweep_degrees);
/// The parallelogram corner + u * side_u + v * side_v.
Mesh quad_mesh(Vec3d corner, Vec3d side_u, Vec3d side_v);
/// Centred on the origin, facing outward.
Mesh box_mesh(Vec3d size);
// The same mesh every time, so that a commit sees that it has not changed.
std::shared_ptr<const Mesh> unit_box();
/// It faces +y.
std::shared_ptr<const Mesh> unit_quad();

}  // namespace sundog
