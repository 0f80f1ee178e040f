// A scene's shapes as trees and vertex arrays, in the memory of the processor that will trace them.
#pragma once

#include "bvh/bvh.h"
#include "scene/flat/flat_fills.h"
#include "scene/flat/swept_geometry.h"

namespace sundog {

/// It never changes. The next one takes over the still shapes whole if none of them has changed, and each moving
/// mesh that has not; one that has is refitted. What it renders does not depend on what came before.
class FlatGeometry {
 public:
  FlatGeometry(const Scene& scene, const BuildGoal& goal, const FlatGeometry* earlier, Warnings& warnings);

  /// Fills in the trees, the fills and the vertex arrays.
  void add_to(SceneView& view, Memory& memory) const;
  const Bvh& boundaries() const;
  const FlatFills& fills() const;

  /// Subtracted from all world positions, so that a scene far from zero keeps its precision.
  Vec3d origin{};
  std::shared_ptr<const Bvh> surfaces;
  /// Each moving instance has its own, after the still ones.
  std::vector<ShapeRecord> shapes;
  std::vector<ShapeOrigin> shape_origins;
  std::vector<Emitter> emitters;
  /// One more than the highest of the scene's instances that has a surface.
  uint32_t instance_count = 0;
  /// Across the shutter, and from this frame to the next. Each is empty unless the settings need it and something
  /// moves.
  SweptGeometry blur, step;

 private:
  struct Still;
  using Prototype = MovingPrototype;
  using Prototypes = std::vector<std::shared_ptr<const Prototype>>;

  static bool can_keep_still(const FlatGeometry& earlier, const GeometryLayout& layout, std::span<const Locus> volumes,
                             const BuildGoal& goal);
  Prototypes make_prototypes(const Scene& scene, std::span<const ShapeGroup> groups, const BuildGoal& goal,
                             const FlatGeometry* earlier, Warnings& warnings) const;
  std::vector<BvhInput::Placement> place_moving(std::span<const ShapeGroup> groups, const Prototypes& prototypes,
                                                const FlatGeometry* earlier);

  std::shared_ptr<const Still> still_;
  double kept_seconds_ = 0;  ///< How long that has been traced since it was built.
  std::map<uint32_t, std::shared_ptr<const Prototype>> prototypes_;  ///< By the scene's object.
};

/// Gives the warnings that a FlatGeometry would, without building the trees. Returns how many triangles have no area.
uint64_t check_geometry(const Scene& scene, Warnings& warnings);

}  // namespace sundog
