// A colour view, baked into a table.
#pragma once

#include "core/color.h"
#include "core/portability.h"

namespace sundog {

/// Code values by the logarithms of the radiance, with red changing fastest. 1 lies on a node, since many views clip
/// there.
struct ViewTable {
  static constexpr int side = 97;
  static constexpr float nodes_per_stop = 4, node_of_one = 56;
  Span<const Rgb> codes;

  /// The first node stands for black.
  static float radiance_at(int node) {
    return node == 0 ? 0 : exp2f((static_cast<float>(node) - node_of_one) / nodes_per_stop);
  }

  SUNDOG_HD Rgb at(Rgb radiance) const {
    const auto node_of = [](float value) {
      return clamp(madd(log2f(max(value, 1e-10f)), nodes_per_stop, node_of_one), 0.0f, side - 1.001f);
    };
    const Vec3 place{node_of(radiance.x), node_of(radiance.y), node_of(radiance.z)};
    // Along the edges of a tetrahedron, so that a grey is blended from greys alone.
    Vec3i node = place.as<int>();
    Vec3 left = place - node.as<float>();
    Rgb code{};
    float weight = 1;
    for (int corner = 0; corner < 4; ++corner) {
      const int axis = largest_axis(left);
      const float next = max(left[axis], 0.0f);
      code += codes[static_cast<uint32_t>((node.z * side + node.y) * side + node.x)] * (weight - next);
      weight = next;
      left.set(axis, -1);
      node.set(axis, node[axis] + 1);
    }
    return saturate(code);
  }
};

}  // namespace sundog
