// The box around a leaf.
#pragma once

#include <string_view>

#include "bvh/layout.h"

namespace sundog {

/// So many rounding errors of the box's largest coordinate.
SUNDOG_HD float rounding_margin(const Box& box, float roundings) {
  return max_component(max(abs(box.low), abs(box.high))) * roundings * rounding_error;
}

SUNDOG_HD Box widened(const Box& box, float margin) { return {box.low - splat(margin), box.high + splat(margin)}; }
SUNDOG_HD Box joined(const Box& a, const Box& b) { return {min(a.low, b.low), max(a.high, b.high)}; }
SUNDOG_HD Box overlap_of(const Box& a, const Box& b) { return {max(a.low, b.low), min(a.high, b.high)}; }

SUNDOG_HD bool is_triangle(const Leaf& leaf) {
  return (leaf.flags() & (LeafFlag::sphere | LeafFlag::instance | LeafFlag::swept)) == 0;
}

/// A swept leaf, or that of an instance, holds its box as corners.
SUNDOG_HD Box leaf_box(const Leaf& leaf) {
  if ((leaf.flags() & (LeafFlag::sphere | LeafFlag::swept)) == LeafFlag::sphere) {
    const Box box = widened({leaf.center(), leaf.center()}, leaf.radius());
    return widened(box, rounding_margin(box, 4));
  }
  Box box;
  for (int corner = 0; corner < 3; ++corner) box.grow(leaf.corner(corner));
  return box;
}

inline std::string_view bytes_of_leaf(const Leaf& leaf) { return {reinterpret_cast<const char*>(&leaf), sizeof(Leaf)}; }

}  // namespace sundog
