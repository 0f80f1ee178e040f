// Two- and three-component vectors.
#pragma once

#include <type_traits>

#include "core/scalar.h"

namespace sundog {

struct Vec2 {
  float x, y;

  bool operator==(const Vec2&) const = default;
};

SUNDOG_HD Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
SUNDOG_HD Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
SUNDOG_HD Vec2 operator*(Vec2 a, float s) { return {a.x * s, a.y * s}; }

/// Trivial, so that it can sit in unions and in uninitialised queues.
template <class T>
struct Vector3 {
  T x, y, z;

  /// Selects rather than indexes, which keeps the vector in GPU registers.
  SUNDOG_HD T operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  SUNDOG_HD void set(int axis, T value) {
    x = axis == 0 ? value : x;
    y = axis == 1 ? value : y;
    z = axis == 2 ? value : z;
  }

  template <class U>
  SUNDOG_HD Vector3<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  friend SUNDOG_HD Vector3 operator-(Vector3 a) { return {-a.x, -a.y, -a.z}; }
  friend SUNDOG_HD Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend SUNDOG_HD Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend SUNDOG_HD Vector3 operator*(Vector3 a, Vector3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
  friend SUNDOG_HD Vector3 operator/(Vector3 a, Vector3 b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
  friend SUNDOG_HD Vector3 operator*(Vector3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  friend SUNDOG_HD Vector3 operator*(T s, Vector3 a) { return a * s; }
  friend SUNDOG_HD Vector3 operator/(Vector3 a, T s) { return {a.x / s, a.y / s, a.z / s}; }
  friend SUNDOG_HD Vector3& operator+=(Vector3& a, Vector3 b) { return a = a + b; }
  friend SUNDOG_HD Vector3& operator*=(Vector3& a, Vector3 b) { return a = a * b; }
  friend SUNDOG_HD Vector3& operator*=(Vector3& a, T s) { return a = a * s; }
  friend SUNDOG_HD bool operator==(Vector3 a, Vector3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
};

using Vec3 = Vector3<float>;
using Vec3d = Vector3<double>;
using Vec3i = Vector3<int32_t>;

template <class T>
SUNDOG_HD Vector3<T> splat(T value) {
  return {value, value, value};
}

/// a * s + b
template <class T>
SUNDOG_HD Vector3<T> madd(Vector3<T> a, std::type_identity_t<T> s, Vector3<T> b) {
  return {madd(a.x, s, b.x), madd(a.y, s, b.y), madd(a.z, s, b.z)};
}

template <class T>
SUNDOG_HD T dot(Vector3<T> a, Vector3<T> b) {
  return madd(a.x, b.x, madd(a.y, b.y, a.z * b.z));
}

/// Unfused, so that parallel vectors give exactly zero.
template <class T>
SUNDOG_HD Vector3<T> cross(Vector3<T> a, Vector3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
SUNDOG_HD Vector3<T> min(Vector3<T> a, Vector3<T> b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}

template <class T>
SUNDOG_HD Vector3<T> max(Vector3<T> a, Vector3<T> b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}

template <class T>
SUNDOG_HD Vector3<T> abs(Vector3<T> a) {
  return {std::abs(a.x), std::abs(a.y), std::abs(a.z)};
}

template <class T>
SUNDOG_HD T min_component(Vector3<T> a) {
  return min(min(a.x, a.y), a.z);
}

template <class T>
SUNDOG_HD T max_component(Vector3<T> a) {
  return max(max(a.x, a.y), a.z);
}

template <class T>
SUNDOG_HD int largest_axis(Vector3<T> a) {
  return a.x >= a.y && a.x >= a.z ? 0 : a.y >= a.z ? 1 : 2;
}

template <class T>
SUNDOG_HD T sum(Vector3<T> a) {
  return a.x + a.y + a.z;
}

template <class T>
SUNDOG_HD T length(Vector3<T> a) {
  return std::sqrt(dot(a, a));
}

template <class T>
SUNDOG_HD bool is_finite(Vector3<T> a) {
  return is_finite(a.x) && is_finite(a.y) && is_finite(a.z);
}

SUNDOG_HD Vec3 normalize(Vec3 a) { return a * inverse_sqrt(dot(a, a)); }
SUNDOG_HD Vec3d normalize(Vec3d a) { return a / length(a); }

/// Normalises a vector whose squared length may underflow or overflow; zero and NaN give `fallback`.
SUNDOG_HD Vec3 normalize_or(Vec3 a, Vec3 fallback) {
  const float largest = max_component(abs(a));
  return largest > 1e-36f && is_finite(a) ? normalize(a * (1 / largest)) : fallback;
}

SUNDOG_HD Vec3 mix(Vec3 a, Vec3 b, float t) { return madd(b - a, t, a); }
SUNDOG_HD Vec3 unit_vector(int axis) { return {axis == 0 ? 1.0f : 0, axis == 1 ? 1.0f : 0, axis == 2 ? 1.0f : 0}; }
SUNDOG_HD Vec3 exp(Vec3 a) { return {expf(a.x), expf(a.y), expf(a.z)}; }

/// The mirror image of `outgoing` about a unit normal; both directions point away from the surface.
SUNDOG_HD Vec3 reflect(Vec3 outgoing, Vec3 normal) { return madd(normal, 2 * dot(outgoing, normal), -outgoing); }

/// The combination of a, b and c with the three `weights`.
template <class T>
SUNDOG_HD Vector3<T> combine(Vector3<T> a, Vector3<T> b, Vector3<T> c, Vector3<T> weights) {
  return madd(a, weights.x, madd(b, weights.y, c * weights.z));
}

/// An orthonormal basis.
struct Frame {
  Vec3 x, y, z;

  SUNDOG_HD Vec3 to_local(Vec3 v) const { return {dot(v, x), dot(v, y), dot(v, z)}; }
  SUNDOG_HD Vec3 to_world(Vec3 v) const { return combine(x, y, z, v); }
};

/// Duff et al. 2017, "Building an Orthonormal Basis, Revisited".
SUNDOG_HD Frame frame_around(Vec3 z) {
  const float sign = copysignf(1.0f, z.z), a = -1 / (sign + z.z), b = z.x * z.y * a;
  return {{madd(sign * z.x, z.x * a, 1.0f), sign * b, -sign * z.x}, {b, madd(z.y, z.y * a, sign), -z.y}, z};
}

}  // namespace sundog
