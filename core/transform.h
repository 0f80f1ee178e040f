// Affine maps. Scenes compose them in double; kernels get floats.
#pragma once

#include "core/box.h"

namespace sundog {

/// The images of the three axes and of the origin. Starts as the identity.
template <class T>
struct Affine3 {
  Vector3<T> x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1}, origin{0, 0, 0};

  SUNDOG_HD Vector3<T> vector(Vector3<T> v) const { return combine(x, y, z, v); }
  SUNDOG_HD Vector3<T> point(Vector3<T> p) const { return vector(p) + origin; }
  /// Applies the transpose. On the inverse of a map, this carries normals the way the map carries points.
  SUNDOG_HD Vector3<T> transposed(Vector3<T> v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }
  /// The size of the terms that point() sums, which its rounding error follows.
  SUNDOG_HD Vector3<T> magnitude(Vector3<T> p) const { return combine(abs(x), abs(y), abs(z), abs(p)) + abs(origin); }
  SUNDOG_HD T determinant() const { return dot(x, cross(y, z)); }

  template <class U>
  SUNDOG_HD Affine3<U> as() const {
    return {x.template as<U>(), y.template as<U>(), z.template as<U>(), origin.template as<U>()};
  }

  bool operator==(const Affine3&) const = default;

  /// `b` first, then `a`.
  friend SUNDOG_HD Affine3 operator*(const Affine3& a, const Affine3& b) {
    return {a.vector(b.x), a.vector(b.y), a.vector(b.z), a.point(b.origin)};
  }
};

using Affine = Affine3<float>;
using Transform = Affine3<double>;

SUNDOG_HD Affine mix(const Affine& a, const Affine& b, float t) {
  return {mix(a.x, b.x, t), mix(a.y, b.y, t), mix(a.z, b.z, t), mix(a.origin, b.origin, t)};
}

template <class T>
SUNDOG_HD Affine3<T> inverted(const Affine3<T>& map) {
  const T scale = 1 / map.determinant();
  const Vector3<T> a = cross(map.y, map.z) * scale, b = cross(map.z, map.x) * scale, c = cross(map.x, map.y) * scale;
  Affine3<T> result{.x = {a.x, b.x, c.x}, .y = {a.y, b.y, c.y}, .z = {a.z, b.z, c.z}};
  result.origin = -result.vector(map.origin);
  return result;
}

Transform translation(Vec3d offset);
Transform scaling(Vec3d factors);
/// Counter-clockwise about `axis`, which must not be zero.
Transform rotation(double degrees, Vec3d axis);
/// About x, then y, then z.
Transform euler_rotation(Vec3d degrees);
/// The reverse, for a pure rotation.
Vec3d euler_degrees(const Transform& turn);
/// Turns +y to `up` by the shortest way.
Transform rotation_to(Vec3d up);
Transform inverse(const Transform& transform);

/// False for a map that is not finite or that flattens space.
bool is_invertible(const Transform& transform);
/// True when spheres stay spheres.
bool is_similarity(const Transform& transform);
Boxd transformed(const Boxd& box, const Transform& transform);

}  // namespace sundog
