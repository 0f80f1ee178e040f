// Builds the tree that chooses among many lamps.
#pragma once

#include <span>

#include "core/memory.h"
#include "scene/flat/light_tree.h"

namespace sundog {

/// What the tree knows of a light that has a position.
struct Lamp {
  Vec3 center{};
  float radius = 0;
  Vec3 axis{};        ///< Of unit length, or zero if it shines all round.
  float spread = pi;  ///< No light leaves at a greater angle from the axis.
  double power = 0;   ///< A lamp without any is never chosen.
};

struct LightTree {
  std::vector<LightNode> nodes;
  std::vector<uint32_t> node_parents, lamp_parents;
  Affine to_tree;

  LightTreeView view(Memory& memory) const {
    return {memory.share(nodes), memory.share(node_parents), memory.share(lamp_parents), to_tree};
  }
};

/// Empty if no lamp has power. The result does not depend on the number of threads.
LightTree build_light_tree(std::span<const Lamp> lamps);

}  // namespace sundog
