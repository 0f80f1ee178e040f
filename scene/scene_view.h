// The flat scene that kernels read.
#pragma once

#include "bvh/layout.h"
#include "materials/material.h"
#include "scene/environment.h"
#include "scene/records.h"
#include "scene/vertex.h"
#include "scene/volume_tree.h"
#include "volume/medium.h"

namespace sundog {

/// Paths keep their surface-bound medium in 16 bits, with one value for none.
constexpr uint32_t max_media = 0xffff;

struct ShapeRecord {
  Appearance appearance;
  /// Primitive n of this shape is light n + light_offset, modulo 2^32.
  uint32_t light_offset = 0;
  bool has_normals = false, has_uvs = false, has_colors = false;
  Frame sphere_axes{};  ///< Orient a sphere's texture; z is the pole.
};

struct Light {
  enum class Kind : uint8_t { Environment, Distant, Point, Triangle, Sphere, Fire };

  struct Distant {
    Rgb irradiance;
    Vec3 direction;    ///< Towards the light.
    float cap_height;  ///< 1 - cos(angular radius); 0 for parallel light.
  };
  struct Point {
    Rgb intensity;
    Vec3 position, direction;
    float cos_cutoff, cos_full;
  };

  Kind kind;
  union {
    Distant distant;
    Point point;
    Leaf leaf;        ///< A triangle or sphere, in world space.
    uint32_t medium;  ///< Of a fire.
  };
};

struct LightsView {
  Span<const Light> lights;
  Distribution choice;
  uint32_t at_infinity = 0;  ///< So many of the first lights can be seen by a ray that escapes.
  EnvironmentView environment;
  uint32_t key = 0;  ///< The light that is chosen most often.
};

/// One placed copy of a filled shape.
struct FillView {
  BvhView hull;
  Affine world_to_hull;
  uint32_t medium = 0;
};

struct PlaneView {
  Vec3 point{}, normal{0, 0, 1};
};

struct SceneView {
  BvhView surfaces;
  /// Invisible medium boundaries have a tree of their own, so that a ray crosses them without being traced again.
  BvhView boundaries;
  Span<const ShapeRecord> shapes;
  Span<const Vector3<uint32_t>> triangles;  ///< Vertices, by leaf number.
  Span<const Vertex> vertices;
  MaterialsView materials;
  LightsView lights;
  Span<const MediumView> media;
  VolumeTree volumes;
  Span<const FillView> fills;
  bool has_rich_media = false, has_isosurfaces = false;
  /// One free volume and no other medium: the usual case, which has kernels of its own. They read this copy from their
  /// parameters, where it takes no registers.
  bool has_lone_medium = false;
  MediumView lone_medium;

  SUNDOG_HD bool has_media() const { return !media.empty(); }
};

}  // namespace sundog
