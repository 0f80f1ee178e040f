// From shapes to primitives and vertices, in host memory.
#pragma once

#include "bvh/tree_choice.h"
#include "scene/flat/geometry_layout.h"
#include "scene/flat/scene_view.h"

namespace sundog {

/// All of an emissive shape's primitives, usable or not, in the space of its tree.
struct EmissiveShape {
  Leaves leaves;
  std::shared_ptr<const Mesh> mesh;
};

/// An emissive shape where it stands.
struct Emitter {
  std::shared_ptr<const EmissiveShape> primitives;
  uint32_t shape = 0;
  std::optional<Transform> to_world;  ///< For one that moves, with the offset of its instance's numbers.
  uint32_t number_offset = 0;

  bool operator==(const Emitter&) const = default;
};

/// Lengths of, or places in, the three arrays that a ShapeWriter fills.
struct ArraySizes {
  size_t primitives = 0, vertices = 0, extras = 0;

  void add(const ShapeForm& form);
};

class ShapeWriter {
 public:
  /// The arrays will be stored from `start` on.
  ShapeWriter(const Scene& scene, Warnings& warnings, ArraySizes start = {})
      : scene_(scene), warnings_(warnings), start_(start), end_(start) {}

  /// Appends the group's boundaries of media, or else its other shapes. Returns their leaves.
  Leaves write(const ShapeGroup& group, bool boundaries);
  /// The same for the only group of this writer, which has no boundaries. The store writes the leaves if that is
  /// quicker, and then also the `stored_triangles`, in its own memory; `triangles` is left empty.
  TreeJob write_for(TreeStore& store, const ShapeGroup& group, Span<Triangle> stored_triangles);

  std::vector<ShapeRecord> shapes;  ///< Without their appearances.
  std::vector<ShapeOrigin> origins;
  std::vector<Emitter> emitters;
  UnfilledVector<Triangle> triangles;
  UnfilledVector<Vertex> vertices;
  UnfilledVector<VertexExtra> extras;
  uint64_t degenerate_triangles = 0;  ///< Those without area, among the leaves that the host wrote.

 private:
  /// Where one shape's data goes.
  struct Slots {
    const ShapeForm* form;
    uint32_t shape;
    ArraySizes first;
  };

  std::vector<Slots> make_slots(const ShapeGroup& group, bool boundaries);
  Leaves write_slots(std::span<const Slots> all_slots);
  MeshLeavesStep mesh_step(const Slots& slots);
  int64_t write_leaves(const Slots& slots, std::span<Leaf> leaves);
  void write_vertices(const Slots& slots);

  const Scene& scene_;
  Warnings& warnings_;
  ArraySizes start_, end_;
};

}  // namespace sundog
