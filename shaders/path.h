// What a path carries between stages, and what stays fixed during a render.
#pragma once

#include "scene/camera.h"
#include "scene/filter.h"
#include "scene/surface.h"

namespace sundog {

struct alignas(16) RayReach {
  Vec3 direction;  ///< Of unit length.
  float t_max;
};

/// A path's throughput, or what a shadow ray delivers if it arrives.
struct alignas(16) Payload {
  Rgb value;
  uint32_t pixel;
};

/// With the pixel, this names every random number that a path draws.
struct alignas(8) PathKey {
  uint32_t sample;
  uint16_t depth;   ///< Scattering events so far.
  uint16_t medium;  ///< max_media for none.

  SUNDOG_HD uint32_t medium_index() const { return medium == max_media ? no_index : medium; }
};

struct alignas(16) PathHistory {
  PathKey key;
  float scatter_pdf;  ///< Of the ray's direction; 0 from the camera or a specular lobe.
  float eta_scale;    ///< Undoes refraction's scaling of the throughput, for Russian roulette.
};

SUNDOG_HD Ray make_ray(const RayStart& start, const RayReach& reach) {
  return {start.origin, 0, reach.direction, reach.t_max};
}

struct PathState {
  RayStart start;
  RayReach reach;
  Payload throughput;
  PathHistory history;

  SUNDOG_HD Ray ray() const { return make_ray(start, reach); }
};

struct ShadowRay {
  RayStart start;
  RayReach reach;
  Payload light;
  PathKey key;
  uint32_t target;

  SUNDOG_HD Ray ray() const { return make_ray(start, reach); }
};

/// In place of a leaf, marks a Hit that is a collision in the medium `instance`.
constexpr uint32_t medium_collision = no_index - 1;

/// Radiance sums in fixed point, so that the order of additions cannot change the image.
struct FilmView {
  Span<int64_t> fine;            ///< Three a pixel, in units of 2^-32.
  Span<int64_t> coarse;          ///< The same in whole units, for the integer part of large contributions.
  int64_t* nonfinite = nullptr;  ///< Counts contributions that were discarded.
};

struct RenderView {
  SceneView scene;
  CameraView camera;
  FilterView filter;
  FilmView film;
  uint32_t width = 0, height = 0, max_depth = 0;
  uint64_t seed = 0;
  SamplerKind sampler = SamplerKind::Sobol;
  float clamp = infinity;
  RenderMode mode = RenderMode::PathTrace;
  float step = 0.5f;
  PlaneView slice;
  BrickView bricks = BrickView::Nodes;
  bool has_negative_filter = false;
  CheckLog* checks = nullptr;  ///< With this, a back end runs the checked build.

  SUNDOG_HD bool shows_only_surfaces() const { return mode == RenderMode::Iso || mode == RenderMode::Voxels; }
  SUNDOG_HD bool shows_surface(const MediumView& medium) const { return medium.is_surface || shows_only_surfaces(); }
  SUNDOG_HD bool shows_fog(const MediumView& medium) const {
    return !medium.has_grid || is_flat(mode) || (medium.is_fog && !shows_only_surfaces());
  }
  SUNDOG_HD bool traces_isosurfaces() const { return scene.has_isosurfaces || shows_only_surfaces(); }
  /// Otherwise the stages that trace are left out.
  SUNDOG_HD bool traces_surfaces() const {
    return !scene.surfaces.leaves.empty() || !scene.has_media() || traces_isosurfaces();
  }
  SUNDOG_HD bool needs_rich_media() const { return scene.has_rich_media || mode != RenderMode::PathTrace; }
};

}  // namespace sundog
