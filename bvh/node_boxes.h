// The children's boxes of a wide node: which slot each gets, and their planes as bytes.
#pragma once

#include "bvh/layout.h"

namespace sundog {

constexpr int node_width = 8;

/// Swaps children between slots until each lies as far towards its slot's corner as swaps can bring it. `offsets` are
/// from the parent's centre, and zero for an empty slot.
SUNDOG_HD void arrange_slots(uint32_t (&children)[node_width], Vec3 (&offsets)[node_width]) {
  const Box directions{splat(-1.0f), splat(1.0f)};
  bool improved = true;
  for (int round = 0; improved && round < node_width; ++round) {
    improved = false;
    SUNDOG_UNROLL
    for (int a = 0; a < node_width; ++a) {
      SUNDOG_UNROLL
      for (int b = a + 1; b < node_width; ++b) {
        const Vec3 offset = offsets[a];
        const uint32_t child = children[a];
        if (dot(offset - offsets[b], directions.corner(a) - directions.corner(b)) >= 0) continue;
        offsets[a] = offsets[b];
        offsets[b] = offset;
        children[a] = children[b];
        children[b] = child;
        improved = true;
      }
    }
  }
}

/// Writes a node's grid, and then its children's planes on it. Boxes grow by the part of intersect_children()'s error
/// that follows the node's size, which includes a 512th of a step from the byte bias, and are then rounded outward.
class Quantizer {
 public:
  SUNDOG_HD Quantizer(WideNode& node, const Box& parent) : node_(node) {
    const double slack = max(max_component(parent.size()) * 0x1p-20, 1e-30);
    SUNDOG_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double padding = slack + parent.size()[axis] * 0x1p-15, low = parent.low[axis] - padding;
      const auto origin = static_cast<float>(low - max(fabs(low) * 0x1p-23, 1e-30));  // rounds to below `low`
      const auto exact_step = static_cast<float>((parent.high[axis] + padding - origin) / 254.9);
      node.origin.set(axis, origin);
      node.steps[axis] = static_cast<uint16_t>((float_bits(exact_step) >> 16) + 1);
      node.planes[axis] = {};
      margins_[axis] = max(padding, slack + node.step(axis) / 256.0);
      scales_[axis] = 1.0 / node.step(axis);
    }
  }

  SUNDOG_HD void add(int slot, const Box& box) const {
    SUNDOG_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double origin = node_.origin[axis];
      put(node_.planes[axis].low, slot, floor((box.low[axis] - margins_[axis] - origin) * scales_[axis]));
      put(node_.planes[axis].high, slot, ceil((box.high[axis] + margins_[axis] - origin) * scales_[axis]));
    }
  }

 private:
  SUNDOG_HD static void put(Bytes8& bytes, int slot, double steps) {
    (slot < 4 ? bytes.low : bytes.high) |= static_cast<uint32_t>(clamp(steps, 0.0, 255.0)) << (slot & 3) * 8;
  }

  WideNode& node_;
  double margins_[3], scales_[3];
};

SUNDOG_HD bool is_slot_used(const WideNode& node, int slot) {
  return ((node.node_mask | node.leaf_mask) >> slot & 1) != 0;
}

/// The index of the child whose bit in `mask` is `bit`.
SUNDOG_HD uint32_t child_index(uint32_t first, uint32_t mask, int bit) {
  return first + static_cast<uint32_t>(count_bits(mask & ((1U << bit) - 1)));
}

SUNDOG_HD Boxd slot_box(const WideNode& node, int slot) {
  Boxd box;
  for (int axis = 0; axis < 3; ++axis) {
    const auto plane = [&](Bytes8 bytes) {
      return node.origin[axis] + double{node.step(axis)} * (biased_byte<false>(bytes, slot) - byte_bias);
    };
    box.low.set(axis, plane(node.planes[axis].low));
    box.high.set(axis, plane(node.planes[axis].high));
  }
  return box;
}

}  // namespace sundog
