// Turns a scene description into the arrays that kernels read, and owns them.
#pragma once

#include "bvh/bvh.h"
#include "scene/flat/flat_lights.h"
#include "scene/flat/flat_media.h"
#include "scene/flat/freed_medium.h"

namespace sundog {

/// After merging and before instancing. Also what the tree's depth guarantee assumes.
constexpr uint64_t max_primitives = uint64_t{1} << max_tree_depth;

struct FlatGeometry {
  /// Subtracted from all world positions, so that a scene far from zero keeps its precision.
  Vec3d origin{};
  Bvh surfaces, boundaries;
  std::vector<ShapeRecord> shapes;
  std::vector<Triangle> triangles;
  std::vector<Vertex> vertices;
  std::vector<Leaf> emitters;  ///< Every primitive of every emissive shape; `light_offset` counts from the first.
  /// For each of `shapes`, the scene's object and its place in that.
  std::vector<std::pair<uint32_t, uint32_t>> shape_origins;
  std::vector<VertexExtra> extras;
  /// For each of `shapes` that is in the world's own tree, the scene's instance that placed it.
  std::vector<uint32_t> shape_instances;

  /// The scene's instance behind a hit on one of `surfaces`.
  uint32_t scene_instance(uint32_t shape, uint32_t hit_instance) const {
    return hit_instance == no_index ? shape_instances[shape] : surfaces.instance_labels[hit_instance];
  }
};

/// Shapes that are used once, and all that emit, are merged into the world's tree.
FlatGeometry flatten_geometry(const Scene& scene, Warnings& warnings);

class FlatScene;

/// How the tree over a scene's surfaces is to be made.
struct TreeRequest {
  BuildGoal goal;
  std::shared_ptr<const FlatScene> last_frame;  ///< Whose trees may be kept or refitted.
};

FlatGeometry flatten_geometry(const Scene& scene, Warnings& warnings, const TreeRequest& request);
/// Gives the warnings that flatten_geometry() would, without building the trees.
void check_geometry(const Scene& scene, Warnings& warnings);

/// The shapes that have a fill, each in a small tree of its own.
class FlatFills {
 public:
  FlatFills(const Scene& scene, Vec3d origin);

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

class FlatScene {
 public:
  FlatScene(const Scene& scene, Warnings& warnings, LightChoice light_choice = LightChoice::Automatic);
  FlatScene(const Scene& scene, const TreeRequest& request, Warnings& warnings);

  /// For a scene that differs from `earlier`'s only by SceneEdits: it takes over the geometry, and builds no BVH.
  FlatScene(const Scene& scene, const FlatScene& earlier, Warnings& warnings);

  /// Valid while both this and `memory` live.
  SceneView view(Memory& memory) const;

  const FlatGeometry& geometry() const { return *geometry_; }
  const std::vector<Medium>& media() const { return media_.media(); }
  CameraView camera_view(Camera camera, int width, int height) const;
  PlaneView plane_view(const SlicePlane& plane, const Camera& camera) const;

 private:
  FlatScene(const Scene& given, const std::optional<FreedMedium>& freed, const FlatScene* earlier,
            LightChoice light_choice, const TreeRequest& request, Warnings& warnings);
  FlatScene(const Scene& scene, uint32_t freed_medium, const FlatScene* same_geometry, LightChoice light_choice,
            const TreeRequest& request, Warnings& warnings);

  std::vector<TextureView> texture_views(Memory& memory) const;

  EnvironmentView environment_view(Memory& memory) const;

  uint32_t freed_medium_;
  LightChoice light_choice_;
  std::vector<Material> materials_;
  std::vector<float> coat_tables_;
  std::vector<Vec2> albedo_tables_;
  std::vector<Texture> textures_;
  std::vector<std::shared_ptr<const TextureImage>> images_;
  Environment environment_;
  std::shared_ptr<const FlatGeometry> geometry_;
  std::shared_ptr<const FlatFills> fills_;
  std::vector<ShapeRecord> shapes_;  ///< The geometry's and those of isosurfaces, with their lights' numbers.
  FlatMedia media_;
  FlatLights lights_;
  Boxd bounds_;  ///< Around all surfaces and grids, before recentring.
};

}  // namespace sundog
