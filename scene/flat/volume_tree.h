// Finds the volumes and filled shapes that a ray may meet.
#pragma once

#include "core/ray.h"

namespace sundog {

/// Set in an item that is a fill, rather than a medium with a grid.
constexpr uint32_t fill_item = 0x80000000;

/// A binary tree in depth-first order, where a miss jumps past the subtree. A search thus needs no stack, and can be
/// left and resumed while a volume is tracked.
struct alignas(16) VolumeNode {
  Vec3 low;
  uint32_t subtree;  ///< Nodes, this one included.
  Vec3 high;
  uint32_t item;  ///< Of a leaf.
};

/// Eight copies, each ordered front to back for the rays of one octant.
using VolumeTree = Span<const VolumeNode>;

class VolumeSearch {
 public:
  /// The next item whose box the ray meets, or no_index. The ray is the same each time, or shorter.
  SUNDOG_HD uint32_t next(VolumeTree tree, const Ray& ray) {
    const auto count = static_cast<uint32_t>(tree.size / 8);
    if (node_ >= count) return no_index;
    const Vec3 reciprocal = safe_reciprocal(ray.direction);
    const uint32_t first =
        count * ((reciprocal.x < 0 ? 1 : 0) + (reciprocal.y < 0 ? 2 : 0) + (reciprocal.z < 0 ? 4 : 0));
    while (node_ < count) {
      const VolumeNode node = load_constant(tree[first + node_]);
      const Vec3 a = (node.low - ray.origin) * reciprocal, b = (node.high - ray.origin) * reciprocal;
      const bool is_met = max(max_component(min(a, b)), ray.t_min) <=
                          min(min_component(max(a, b)), ray.t_max) * (1 + 8 * rounding_error);
      node_ += is_met ? 1 : node.subtree;
      if (is_met && node.subtree == 1) return node.item;
    }
    return no_index;
  }

 private:
  uint32_t node_ = 0;
};

}  // namespace sundog
