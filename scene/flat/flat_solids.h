// What paths have to keep track of: solids, panes, subsurface media and holdouts.
#pragma once

#include <map>

#include "scene/flat/geometry_layout.h"
#include "scene/flat/scene_view.h"

namespace sundog {

/// Sums over a surface that tell whether it is closed, whatever cracks it has. By the divergence theorem, a closed
/// one's `facing` is zero, and its `moments` are its volume times the identity.
struct Closure {
  Closure() = default;
  explicit Closure(const Mesh& mesh);
  Closure& operator+=(const Closure& more);
  /// About the share of the area that is missing.
  double gap() const;

  double area = 0;
  Vec3d facing{};
  Transform moments{{}, {}, {}};  ///< Of the position along each axis, times the normal.
  Boxd bounds;
};

class FlatSolids {
 public:
  FlatSolids() = default;
  /// Sets the flags of the `shapes`. Those beyond the `origins` are isosurfaces. Meshes that `earlier` has measured are
  /// not measured again.
  FlatSolids(const Scene& scene, std::span<const ShapeOrigin> origins, std::span<const Material> materials,
             std::span<ShapeRecord> shapes, const FlatSolids* earlier, Warnings& warnings);

  void add_to(SceneView& view) const;
  bool may_contain(Vec3d point) const;

 private:
  const Closure& closure_of(const std::shared_ptr<const Mesh>& mesh, const FlatSolids* earlier);

  std::map<std::shared_ptr<const Mesh>, Closure> closures_;
  std::vector<Boxd> container_bounds_;
  bool has_containers_ = false, has_subsurface_ = false, has_panes_ = false, has_thin_panes_ = false,
       has_holdouts_ = false;
};

}  // namespace sundog
