// Turns a scene description into the arrays that kernels read, and owns them.
#pragma once

#include "scene/flat/flat_geometry.h"
#include "scene/flat/flat_lights.h"
#include "scene/flat/flat_solids.h"
#include "scene/flat/freed_medium.h"
#include "scene/flat/light_groups.h"

namespace sundog {

class FlatScene;

struct FlatRequest {
  BuildGoal goal;
  /// Any earlier scene whose trees are in the same kind of memory. What has not changed since is taken over.
  const FlatScene* earlier = nullptr;
  LightChoice light_choice = LightChoice::Automatic;
};

/// It never changes, so any thread may read it. One thread at a time may make its successors.
class FlatScene {
 public:
  FlatScene(const Scene& scene, Warnings& warnings, const FlatRequest& request = {});

  /// Valid while both this and `memory` live.
  SceneView view(Memory& memory) const;

  const FlatGeometry& geometry() const { return geometry_; }
  const std::vector<Medium>& media() const { return media_.media(); }
  std::vector<MediumView> medium_views(Memory& memory) const { return media_.views(memory); }
  /// Around all surfaces and grids, before recentring.
  const Boxd& bounds() const { return bounds_; }
  /// What a camera or a path in that medium carries: none, if it has become a free volume.
  uint32_t bound_medium(uint32_t medium) const { return medium == freed_medium_ ? no_index : medium; }
  /// Each medium's object ID, less 1.
  std::span<const uint32_t> medium_labels() const { return medium_labels_; }
  const Environment& environment() const { return environment_; }
  const std::vector<Material>& materials() const { return materials_; }
  const FlatLights& lights() const { return *lights_; }
  std::span<const NamedLight> named_lights() const { return named_lights_; }
  const FlatSolids& solids() const { return solids_; }
  /// Whether it was flattened for settings that need the same of its motion.
  bool suits(const RenderSettings& settings) const;
  PlaneView plane_view(const SlicePlane& plane, const Camera& camera) const;

 private:
  FlatScene(const Scene& given, const std::optional<FreedMedium>& freed, Warnings& warnings,
            const FlatRequest& request);
  FlatScene(const Scene& scene, uint32_t freed_medium, Warnings& warnings, const FlatRequest& request);

  void keep_spectra(const Scene& scene);
  EnvironmentView environment_view(Memory& memory) const;

  uint32_t freed_medium_;
  std::vector<Material> materials_;
  TableRows table_rows_;
  std::vector<float> coat_tables_;
  std::vector<Vec2> albedo_tables_;
  SceneTextures textures_;
  Environment environment_;
  FlatGeometry geometry_;
  std::vector<ShapeRecord> shapes_;  ///< The geometry's and those of isosurfaces, with their lights' numbers.
  std::vector<uint32_t> shape_instances_, medium_labels_;
  FlatMedia media_;
  std::shared_ptr<const FlatLights> lights_;
  Boxd bounds_;
  bool has_shadowless_ = false;
  FlatSolids solids_;
  std::vector<Light> light_keys_;
  std::vector<NamedLight> named_lights_;
  std::vector<PaddedVec3> spectra_;
  std::optional<std::pair<Shutter, bool>>
      motion_;  ///< If anything moves: the shutter, and whether the next frame counts.
};

}  // namespace sundog
