// Rays against triangles, spheres and the boxes of a wide node.
#pragma once

#include "bvh/layout.h"
#include "core/ray.h"

namespace sundog {

/// A ray in the space where it runs along +z. Woop, Benthin and Wald 2013, "Watertight Ray/Triangle Intersection".
struct ShearedRay {
  Vec3 origin;  ///< With its axes permuted.
  Vec3 shear;
  int axis_x, axis_y, axis_z;
};

SUNDOG_HD ShearedRay shear_ray(Vec3 origin, Vec3 direction) {
  const int z = largest_axis(abs(direction)), x = z == 2 ? 0 : z + 1, y = z == 0 ? 2 : z - 1;
  const float scale = 1 / direction[z];
  return {{origin[x], origin[y], origin[z]}, {-direction[x] * scale, -direction[y] * scale, scale}, x, y, z};
}

/// The rounding errors of a * b - c * d. Where the two products round to the same float, this is the difference.
SUNDOG_HD float product_residue(float a, float b, float c, float d) {
  return madd(a, b, -(a * b)) - madd(c, d, -(c * d));
}

struct TriangleHit {
  float t;
  Vec3 weights;               ///< Of the three corners.
  bool is_clockwise = false;  ///< As the ray sees the corners.
};

/// Whether the ray's line passes through the triangle. A line through a shared edge or corner hits all who share it.
/// Each of the three vectors holds one coordinate of all corners, in the ray's order of the axes.
SUNDOG_HD bool intersect_corners(const ShearedRay& ray, Vec3 xs, Vec3 ys, Vec3 zs, TriangleHit& hit) {
  const Vec3 z = zs - splat(ray.origin.z);
  const Vec3 x = madd(z, ray.shear.x, xs - splat(ray.origin.x)), y = madd(z, ray.shear.y, ys - splat(ray.origin.y));

  // Unfused products: an edge's function must be exactly the negative of its neighbour's.
  Vec3 edges = cross(x, y);
  if (min_component(edges) < 0 && max_component(edges) > 0) return false;
  if (min_component(abs(edges)) == 0) {
    if (edges.x == 0) edges.x = product_residue(x.y, y.z, x.z, y.y);
    if (edges.y == 0) edges.y = product_residue(x.z, y.x, x.x, y.z);
    if (edges.z == 0) edges.z = product_residue(x.x, y.y, x.y, y.x);
    if ((min_component(edges) < 0 && max_component(edges) > 0) || sum(edges) == 0) return false;
  }

  // A ray can start beyond max_coordinate in the space of a tiny instance. There the products overflow.
  if (!is_finite(sum(edges))) return false;

  // The distance comes from the plane: interpolating z would lose a large floor's or a sliver's length in precision.
  // Seen edge-on the plane says little, so the result is kept within the triangle's depth.
  const Vec3 first{xs.x, ys.x, zs.x};
  const Vec3 normal = cross(Vec3{xs.y, ys.y, zs.y} - first, Vec3{xs.z, ys.z, zs.z} - first);
  const float slope = dot(normal, Vec3{-ray.shear.x, -ray.shear.y, 1}), depth = dot(normal, first - ray.origin) / slope;
  hit = {clamp(depth, min_component(z), max_component(z)) * ray.shear.z, edges * (1 / sum(edges)),
         (slope > 0) == (ray.shear.z > 0)};
  return true;
}

SUNDOG_HD bool intersect_triangle(const ShearedRay& ray, const Leaf& leaf, TriangleHit& hit) {
  return intersect_corners(ray, load_constant(leaf.rows[ray.axis_x]).values,
                           load_constant(leaf.rows[ray.axis_y]).values, load_constant(leaf.rows[ray.axis_z]).values,
                           hit);
}

/// The same for a leaf that may be swept, so far into its segment.
SUNDOG_HD bool intersect_triangle(const ShearedRay& ray, const BvhView& bvh, const Leaf& leaf, uint32_t instance,
                                  float blend, TriangleHit& hit) {
  if (!bvh.moves()) return intersect_triangle(ray, leaf, hit);
  const bool is_swept = (leaf.flags() & LeafFlag::swept) != 0;
  const Leaf &start = is_swept ? bvh.swept_corners(leaf, instance, false) : leaf,
             &end = is_swept ? bvh.swept_corners(leaf, instance, true) : leaf;
  const auto row = [&](int axis) {
    return mix(load_constant(start.rows[axis]).values, load_constant(end.rows[axis]).values, blend);
  };
  return intersect_corners(ray, row(ray.axis_x), row(ray.axis_y), row(ray.axis_z), hit);
}

/// Where the ray's line enters (x) and leaves (y) the sphere. Haines et al. 2019, "Precision Improvements for
/// Ray/Sphere Intersection".
SUNDOG_HD bool intersect_sphere(Vec3 origin, Vec3 direction, Vec3 center, float radius, Vec2& distances) {
  const Vec3 offset = origin - center;
  const float inverse_length2 = 1 / dot(direction, direction), middle = -dot(offset, direction) * inverse_length2;
  const Vec3 nearest = madd(direction, middle, offset);
  const float half_chord2 = madd(radius, radius, -dot(nearest, nearest));
  if (!(half_chord2 >= 0)) return false;
  const float half_chord = sqrtf(half_chord2 * inverse_length2);
  distances = {middle - half_chord, middle + half_chord};
  return true;
}

/// The slots whose boxes the ray may meet before t_max, as bits; empty slots give either answer.
///
/// Never misses what the primitive tests would hit: errors that grow with distance are covered by shortening the
/// entry distances here, and those that grow with the node's size by the builder's padding.
SUNDOG_HD uint32_t intersect_children(const WideNode& node, Vec3 origin, Vec3 reciprocal, float t_max) {
  constexpr float shortening = 1 - 16 * rounding_error;
  float entries[3][8], exits[3][8];
  SUNDOG_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const float step = node.step(axis) * reciprocal[axis],
                start = (node.origin[axis] - origin[axis]) * reciprocal[axis];
    const float exit_start = madd(step, -byte_bias, start);
    const float entry_step = step * shortening, entry_start = madd(entry_step, -byte_bias, start * shortening);
    const bool backward = reciprocal[axis] < 0;
    const Bytes8 near = backward ? node.planes[axis].high : node.planes[axis].low;
    const Bytes8 far = backward ? node.planes[axis].low : node.planes[axis].high;
    SUNDOG_UNROLL
    for (int slot = 0; slot < 8; ++slot) {
      entries[axis][slot] = madd(biased_byte<false>(near, slot), entry_step, entry_start);
      exits[axis][slot] = madd(biased_byte<true>(far, slot), step, exit_start);
    }
  }
  float overlaps[8];
  SUNDOG_UNROLL
  for (int slot = 0; slot < 8; ++slot) {
    overlaps[slot] = min(min3_or_negative(exits[0][slot], exits[1][slot], exits[2][slot]), t_max) -
                     max3_or_zero(entries[0][slot], entries[1][slot], entries[2][slot]);
  }
  return sign_mask(overlaps) ^ 0xff;
}

}  // namespace sundog
