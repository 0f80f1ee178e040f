// From a mesh's triangles to leaves, on either processor.
#pragma once

#include "bvh/leaf_box.h"

namespace sundog {

SUNDOG_HD bool is_in_range(const Box& box) { return max_component(max(abs(box.low), abs(box.high))) <= max_coordinate; }

/// False for a primitive without area, or with a coordinate that is not finite or is beyond max_coordinate.
SUNDOG_HD bool is_usable(const Leaf& leaf) {
  const Vec3 a = leaf.corner(0), b = leaf.corner(1), c = leaf.corner(2);
  if (!is_finite(a) || !is_finite(b) || !is_finite(c) || !is_in_range(leaf_box(leaf))) return false;
  if (leaf.flags() & LeafFlag::sphere) return leaf.radius() > 0;
  return !(cross(b.as<double>() - a.as<double>(), c.as<double>() - a.as<double>()) == Vec3d{});
}

struct MeshLeavesStep {
  Span<const Vec3> positions;
  Span<const Vec3> normals;  ///< If there are any, each leaf faces their way.
  Span<const Vector3<uint32_t>> triangles;
  Transform transform;
  uint32_t first_number, owner, flags, first_vertex;

  Span<Vector3<uint32_t>> corners;  ///< The triangles, counting from `first_vertex`.
  Span<Leaf> leaves;
  Span<int64_t> unusable;        ///< One count.
  Span<const uint8_t> has_twin;  ///< On the host only. A twin's outside is by its winding alone.

  SUNDOG_HD Vec3 place(Vec3 position) const { return transform.point(position.as<double>()).as<float>(); }

  SUNDOG_HD void operator()(uint32_t i) const {
    const Vector3<uint32_t> own = triangles[i];
    const Vec3 a = positions[own.x], b = positions[own.y], c = positions[own.z];
    const bool opposes_normals =
        !normals.empty() && dot(cross(b - a, c - a), normals[own.x] + normals[own.y] + normals[own.z]) < 0;
    const uint32_t side = !has_twin.empty() && has_twin[i] != 0 ? LeafFlag::twin
                          : opposes_normals                     ? LeafFlag::flipped
                                                                : 0;
    const Leaf leaf = triangle_leaf(place(a), place(b), place(c), first_number + i, owner, flags ^ side);
    leaves[i] = leaf;
    corners[i] = own + splat(first_vertex);
    if (!is_usable(leaf)) atomic_add(unusable[0], 1);
  }
};

}  // namespace sundog
