// Which tree each of a scene's shapes belongs to. It holds all that the flat geometry depends on and nothing else, so
// comparing two layouts tells what an edit has changed. Meshes never change, and are compared by identity.
#pragma once

#include "scene/scene.h"

namespace sundog {

/// All that decides a shape's primitives.
struct ShapeForm {
  std::shared_ptr<const Mesh> mesh;  ///< Without one, a sphere.
  double radius = 0;
  Transform transform;  ///< Into the space of the tree that will hold it.
  uint32_t fill = no_index;
  bool is_filtered = false, is_flipped = false, is_one_sided = false, may_cut_away = false;
  bool uses_vertex_colors = false, emits = false, is_boundary = false, culls_twins = false, is_lamp = false;
  Visibility visibility;
  bool is_decal = false;
  std::shared_ptr<const Deformation> deformation;  ///< Only if the settings need motion, like a Copy's.

  size_t primitives() const { return mesh ? mesh->primitives() : 1; }
  bool operator==(const ShapeForm&) const = default;
};

/// A shape's place in the scene.
struct ShapeOrigin {
  uint32_t object = 0, shape = 0;
  uint32_t instance = no_index;  ///< Its label, unless several share the shape's record.

  const Shape& in(const Scene& scene) const { return scene.objects[object].shapes[shape]; }
  bool operator==(const ShapeOrigin&) const = default;
};

/// The shapes of one tree, and where its copies stand.
struct ShapeGroup {
  struct Copy {
    Transform transform;
    uint32_t instance;
    std::shared_ptr<const Track> motion;

    bool operator==(const Copy&) const = default;
  };

  std::vector<ShapeForm> forms;
  std::vector<ShapeOrigin> origins;  ///< One for each form.
  std::vector<Copy> copies;

  bool operator==(const ShapeGroup&) const = default;
};

struct GeometryLayout {
  /// The first is the world, which has no copies. Shapes that are used once, and all that emit, are merged into it.
  std::vector<ShapeGroup> still;
  /// One for each object that has dynamic instances.
  std::vector<ShapeGroup> moving;
};

GeometryLayout lay_out_geometry(const Scene& scene, Warnings& warnings);

/// A point near something, and a length of the order of its size.
struct Locus {
  Vec3d point;
  double size;

  Locus placed(const Transform& transform) const { return {transform.point(point), size * length(transform.x)}; }
  bool operator==(const Locus&) const = default;
};

std::vector<Locus> locate(std::span<const ShapeForm> forms);
/// Zero, unless the contents lie far from it for their extent. Medians keep a huge floor from deciding.
Vec3d choose_origin(std::vector<Locus> loci);
void move_origin(std::span<ShapeForm> forms, Vec3d origin);

}  // namespace sundog
