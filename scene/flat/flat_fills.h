// The shapes that have a fill, each in a small tree of its own.
#pragma once

#include "bvh/bvh.h"
#include "scene/flat/flat_media.h"

namespace sundog {

class FlatFills {
 public:
  FlatFills(const Scene& scene, Vec3d origin, const BuildGoal& goal);

  Span<const FillView> view(Memory& memory) const;
  FillBoxes boxes() const;

 private:
  struct Placement {
    uint32_t tree, medium;
    Transform transform;
  };

  std::vector<Bvh> trees_;
  std::vector<Placement> placements_;
};

}  // namespace sundog
