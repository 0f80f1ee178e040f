// Axis-aligned boxes.
#pragma once

#include "core/vector.h"

namespace sundog {

/// Starts empty.
template <class T>
struct Box3 {
  Vector3<T> low = splat(static_cast<T>(infinity));
  Vector3<T> high = splat(static_cast<T>(-infinity));

  SUNDOG_HD void grow(Vector3<T> point) {
    low = min(point, low);
    high = max(point, high);
  }
  SUNDOG_HD void grow(const Box3& other) {
    low = min(other.low, low);
    high = max(other.high, high);
  }
  SUNDOG_HD bool empty() const { return !(low.x <= high.x && low.y <= high.y && low.z <= high.z); }
  SUNDOG_HD Vector3<T> size() const { return high - low; }
  SUNDOG_HD Vector3<T> center() const { return (low + high) * T(0.5); }
  SUNDOG_HD Vector3<T> corner(int bits) const {
    return {bits & 1 ? high.x : low.x, bits & 2 ? high.y : low.y, bits & 4 ? high.z : low.z};
  }
  SUNDOG_HD T half_area() const {
    const Vector3<T> s = size();
    return s.x * s.y + s.y * s.z + s.z * s.x;
  }
};

using Box = Box3<float>;
using Boxd = Box3<double>;

}  // namespace sundog
