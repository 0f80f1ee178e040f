// The flat scene that kernels read.
#pragma once

#include "bvh/layout.h"
#include "materials/material.h"
#include "scene/flat/light_records.h"
#include "scene/flat/vertex.h"
#include "scene/flat/volume_tree.h"
#include "scene/records.h"
#include "volume/medium.h"

namespace sundog {

/// Paths keep their surface-bound medium in 16 bits, with one value for none.
constexpr uint32_t max_media = 0xffff;

struct ShapeRecord {
  Appearance appearance;
  /// Primitive n of this shape is at n + light_offset in the primitive_lights, modulo 2^32.
  uint32_t light_offset = 0;
  bool has_normals = false, has_uvs = false, has_colors = false;
  bool is_simple = false;  ///< Its leaves have no flags but those of LeafFlag::simple.
  Frame sphere_axes{};     ///< Orient a sphere's texture; z is the pole.
  bool has_extras = false, has_second_uvs = false;
  bool is_label = false;      ///< A slice shows the label map's voxels in its place.
  bool is_container = false;  ///< Paths remember that they are inside it: see shaders/interior.h.
  bool has_subsurface = false, is_pane = false, is_holdout = false;
  /// The material that stands for what is within it, and for all that are the same inside. no_index if nothing is.
  uint32_t solid = no_index;
  uint32_t extra_offset = 0;  ///< Vertex n's extra is n + extra_offset, modulo 2^32.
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

/// A camera, for LeafFlag::cutaway: a point if the weight is 1, and the direction towards it if 0.
struct Eye {
  Vec3 place{};
  float weight = 0;
};

/// Of the images that are rendered together, whose pixels are numbered one image after another.
struct Eyes {
  Eye first;
  Span<const Eye> all;  ///< Empty for a single image.
  uint32_t image_pixels = 0;

  SUNDOG_HD Eye of_pixel(const uint32_t* pixel) const {
    return all.empty() ? first : all[*pixel / image_pixels % static_cast<uint32_t>(all.size)];
  }
};

/// The light group of each light that is no shape, of each shape and of each medium. Empty without groups.
struct LightGroups {
  Span<const uint8_t> of_light, of_shape, of_medium;

  SUNDOG_HD static uint8_t in(Span<const uint8_t> groups, uint32_t index) {
    return index < groups.size ? groups[index] : 0;
  }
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
  MediumView lone_medium;  ///< Or the first of several like volumes.
  /// All media are free grey volumes of fog without fire, and either all have a transfer function or none has.
  bool has_like_volumes = false;
  Span<const VertexExtra> extras;
  Span<const uint32_t> shape_instances;  ///< The scene's instance of each shape that is in the world's own tree.
  Span<const uint32_t> medium_labels;    ///< What each medium has for that in the object IDs.
  Eyes eyes;
  bool has_simple_leaves = false, has_smooth_meshes = true;
  bool has_shadowless = false, has_holdouts = false, has_normal_maps = false;
  bool has_containers = false, has_subsurface = false, has_panes = false, has_thin_panes = false;
  bool lifts_terminator = false, folds_normal_maps = false;  ///< See SurfaceFix.
  Exposure exposure;
  LightGroups groups;

  SUNDOG_HD bool has_media() const { return !media.empty(); }
};

}  // namespace sundog
