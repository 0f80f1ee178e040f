// What moves while the shutter is open, as one tree for each segment of that time. See BvhView::segment_roots.
#pragma once

#include "bvh/bvh.h"
#include "scene/flat/vertex_arrays.h"

namespace sundog {

/// The shapes of a moving object. Its leaves' owners count from 0, so objects that differ in materials alone share it.
struct MovingPrototype {
  std::vector<ShapeForm> forms;
  Locus locus;
  Vec3d center;
  VertexRanges ranges;
  std::vector<ShapeRecord> shapes;
  std::vector<Emitter> emitters;
  StoredTree tree;
};

/// A scene's moving objects at the frame's own time.
struct MovingObjects {
  std::shared_ptr<const Bvh> still;
  Vec3d origin;
  std::span<const ShapeGroup> groups;
  std::span<const std::shared_ptr<const MovingPrototype>> prototypes;  ///< One for each group.
  std::span<const BvhInput::Placement> placements;                     ///< One for each of their copies.
};

/// The ends of the segments, in frames. There are more where things turn fast, and fewer where memory would run short.
std::vector<double> segment_frames(std::span<const ShapeGroup> groups, const Shutter& shutter);

struct SweptGeometry {
  SweptGeometry() = default;
  SweptGeometry(const Scene& scene, const MovingObjects& objects, std::vector<double> ends, double tracing_seconds);

  std::vector<double> frames;
  std::vector<Bvh> segments;
  std::vector<uint32_t> roots;
  std::vector<ArenaRange> corners;
  std::vector<std::vector<Emitter>> emitters;  ///< Those of the moving objects, at each of the frames.
};

}  // namespace sundog
