// What a path carries between stages, and what stays fixed during a render.
#pragma once

#include "core/spectrum.h"
#include "scene/camera.h"
#include "scene/filter.h"
#include "scene/passes.h"
#include "shaders/guiding/guide_view.h"
#include "shaders/notes.h"
#include "shaders/surface.h"

namespace sundog {

struct alignas(16) RayReach {
  Vec3 direction;  ///< Of unit length.
  float t_max;
};

/// A path's throughput, or what a shadow ray delivers if it arrives.
struct alignas(16) Payload {
  Spectrum value;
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
  float eta_scale;    ///< Undoes refraction's scaling of the throughput, for roulette. Guiding keeps a Trail here.

  SUNDOG_HD uint32_t target() const { return scatter_pdf > 0 ? to_any_light : no_index; }
};

SUNDOG_HD Ray make_ray(const RayStart& start, const RayReach& reach) {
  return {start.origin, 0, reach.direction, reach.t_max};
}

struct PathState {
  RayStart start;
  RayReach reach;
  Payload throughput;
  PathHistory history;
  PathNotes notes;

  SUNDOG_HD Ray ray() const { return make_ray(start, reach); }
};
static_assert(sizeof(PathState) == 64 + sizeof(PathNotes), "time and wavelengths are derived from the key");

struct ShadowRay {
  RayStart start;
  RayReach reach;
  Payload light;
  PathKey key;
  uint32_t target;
  ShadowNotes notes;

  SUNDOG_HD Ray ray() const { return make_ray(start, reach); }
};

/// In place of a leaf, marks a Hit that is a collision in the medium `instance`.
constexpr uint32_t medium_collision = no_index - 1;

/// What FilmView::coverage holds for each pixel: the weight that saw the background, from the filter's positive and
/// from its negative lobes, and how many samples fell on the negative ones.
enum class CoverageSum : uint8_t { PositiveClear, NegativeClear, NegativeSamples };

/// The floor's images: the light that it would get with nothing in the way, the light that it does get, and the
/// background that is seen through it. Only a scene with panes has the fourth: what tinted glass lets through
/// beyond its darkest channel.
enum class GroundLayer : uint8_t { Open, Reached, Backdrop, Tint };
constexpr uint32_t ground_layers = 3;

/// Radiance sums in fixed point, so that the order of additions cannot change the image.
struct FilmView {
  Span<int64_t> fine;            ///< Three a pixel, in units of 2^-32.
  Span<int64_t> coarse;          ///< The same in whole units, for the integer part of large contributions.
  int64_t* nonfinite = nullptr;  ///< Counts contributions that were discarded.
  // Each of the rest is empty unless the settings need it.
  Span<int64_t> coverage;
  /// On a device these are the ends of `fine` and `coarse`, so that add_light() reaches them.
  Span<int64_t> ground_fine, ground_coarse;
  Span<int64_t> half;     ///< Four a pixel: colour and alpha, summed over about half of the samples.
  Span<int64_t> stops;    ///< For each tile, the samples at which it stopped, or 0.
  Span<float> alpha;      ///< Where resolving puts it.
  float sensitivity = 1;  ///< What resolving multiplies the colour by.
  uint32_t first_sample = 0;
  size_t image_sums = 0;  ///< The length of one image in any of the planes above or below.
  bool is_cut_out = false;
  LayerPlan layers;
  Span<int64_t> layer_fine, layer_coarse;

  /// That layer in the place of the picture.
  FilmView layer(uint32_t index) const {
    FilmView view = *this;
    view.fine = {layer_fine.data + index * image_sums, image_sums};
    view.coarse = {layer_coarse.data + index * image_sums, image_sums};
    view.alpha = {};
    const bool has_backdrop = (layers.has(Pass::Background) && index == layers.layer_of(Pass::Background)) ||
                              index == layers.layer_of_group(layers.background_group);
    if (!has_backdrop) view.ground_fine = view.ground_coarse = {};
    return view;
  }

  SUNDOG_HD int64_t& coverage_sum(uint32_t pixel, CoverageSum which) const {
    return coverage[size_t{3} * pixel + static_cast<size_t>(which)];
  }
};

/// For adaptive sampling.
struct NoiseView {
  Span<const uint32_t> places;  ///< Of the pixels that still take samples. Empty means all.
  Span<float> squared_errors;   ///< For each tile.
  uint32_t samples = 0, latest_half_samples = 0;
  float gain = 1;  ///< From the film's units to the display's.
};

/// What one launch of the passes' stage finds out about each pixel.
enum class PassGroup : uint8_t {
  Centre,    ///< What the ray through its centre meets.
  Filtered,  ///< The filtered albedo and normal of what is seen first.
  Guides,    ///< The same beyond mirrors and glass.
  Motion,    ///< Where what is at its centre will be in the next frame.
  Mattes,    ///< How much of it each object covers.
};

inline PassGroup group_of(Pass pass) {
  if (pass == Pass::Motion) return PassGroup::Motion;
  if (pass == Pass::Cryptomatte) return PassGroup::Mattes;
  return pass == Pass::Albedo || pass == Pass::Normal || pass == Pass::CameraNormal ? PassGroup::Filtered
                                                                                    : PassGroup::Centre;
}

/// Where the passes' stage writes. One that is not wanted is empty.
struct PassPlanes {
  Span<float> planes[static_cast<int>(Pass::Emission)];
  Span<Rgb> guide_albedo, guide_normal;
  uint32_t guide_samples = 32;

  SUNDOG_HD Span<float>& operator[](Pass pass) { return planes[static_cast<int>(pass)]; }
  SUNDOG_HD const Span<float>& operator[](Pass pass) const { return planes[static_cast<int>(pass)]; }
};

/// A moving camera is blended between so many views, plus one.
constexpr uint32_t camera_segments = 32;

/// Several images may be rendered together. The film then numbers their pixels one image after another.
struct RenderView {
  SceneView scene;
  CameraView camera;  ///< The first.
  FilterView filter;
  FilmView film;
  uint32_t width = 0, height = 0, max_depth = 0;
  uint64_t seed = 0;
  SamplerKind sampler = SamplerKind::Sobol;
  float clamp = infinity;
  uint32_t least_clamped_bounces = 1;
  RenderMode mode = RenderMode::PathTrace;
  float step = 0.5f;
  PlaneView slice;
  BrickView bricks = BrickView::Nodes;
  bool has_negative_filter = false;
  CheckLog* checks = nullptr;  ///< With this, a back end runs the checked build.
  bool is_transparent = false;
  float filter_gain = 1;  ///< The size of every sample's weight.
  PlaneView ground;
  NoiseView noise;
  PassGroup pass_group = PassGroup::Centre;
  PassPlanes passes;
  Vec3d origin{};  ///< Of the flat scene.
  uint32_t images = 1;
  Span<const CameraView> cameras;   ///< Empty for a single image.
  float shadow_reach = 0;           ///< As the Ground's.
  bool has_own_background = false;  ///< Camera rays see `background` in place of the lights at infinity.
  EnvironmentView background;
  bool has_first_sampler = true;  ///< Under Guiding::Off, which keeps its bits.
  GuideView guide;
  LightPathView light_paths;
  TrainingView training;
  uint32_t matte_samples = 0;
  Vec2 shutter{};                      ///< When it opens and closes, in frames.
  Span<const CameraView> camera_keys;  ///< If any camera moves, those of each image in turn.
  /// For the pass of motion: each image's camera a frame later, and the tree of a segment that lasts until then.
  Span<const CameraView> next_cameras;
  Span<const uint32_t> step_root;

  /// Turns this into the view of the paths that start at the lights.
  void start_at_lights() { light_paths.is_tracing = scene.surfaces.runs_from_lights = true; }

  SUNDOG_HD uint32_t image_pixels() const { return width * height; }
  SUNDOG_HD uint32_t film_pixels() const { return image_pixels() * images; }
  /// A ground layer's pixels count on from the last image's.
  SUNDOG_HD CameraView camera_of(uint32_t pixel) const {
    return images == 1 ? camera : cameras[pixel / image_pixels() % images];
  }
  /// `time` runs from 0 to 1 across the shutter.
  SUNDOG_HD CameraView camera_at(uint32_t pixel, float time) const {
    if (camera_keys.empty()) return camera_of(pixel);
    const auto segment = static_cast<uint32_t>(time * camera_segments);
    const uint32_t first = pixel / image_pixels() % images * (camera_segments + 1) + segment;
    return camera_keys[first].towards(camera_keys[first + 1], time * camera_segments - static_cast<float>(segment));
  }
  /// The number that the pixel would have if its image were rendered alone. It keys the random numbers.
  SUNDOG_HD uint32_t lone_pixel(uint32_t pixel) const {
    if (training.paths > 0) return pixel % training.paths / TrainingView::sequence_size;
    return images == 1 ? pixel : pixel / film_pixels() * image_pixels() + pixel % image_pixels();
  }

  /// The path numbers in one sample.
  SUNDOG_HD uint32_t running_pixels() const {
    return noise.places.empty() ? film_pixels() : static_cast<uint32_t>(noise.places.size);
  }
  SUNDOG_HD bool needs_coverage() const {
    return !film.coverage.empty() || !film.ground_fine.empty() || has_own_background || scene.has_holdouts;
  }

  SUNDOG_HD bool shows_only_surfaces() const { return mode == RenderMode::Iso || mode == RenderMode::Voxels; }
  SUNDOG_HD bool shows_surface(const MediumView& medium) const {
    return medium.labels.empty() && (medium.is_surface || shows_only_surfaces());
  }
  SUNDOG_HD bool shows_fog(const MediumView& medium) const {
    return !medium.has_grid || (is_flat(mode) ? medium.labels.empty() : medium.is_fog && !shows_only_surfaces());
  }
  SUNDOG_HD bool traces_isosurfaces() const { return scene.has_isosurfaces || shows_only_surfaces(); }
  /// Otherwise the stages that trace are left out.
  SUNDOG_HD bool traces_surfaces() const {
    return !scene.surfaces.leaves.empty() || !scene.has_media() || traces_isosurfaces();
  }
  SUNDOG_HD bool shades_rich_media() const { return scene.has_rich_media || mode != RenderMode::PathTrace; }
  SUNDOG_HD bool needs_rich_media() const { return shades_rich_media() || scene.exposure.has_flow; }

  bool has_one_time = false;  ///< Rays belong to no path, and meet the tree at the time that it has.

  // Effects are what a plain render does without. Kernels that assume there are none drop them from a copy of
  // the view, so that the compiler leaves their code out.
  SUNDOG_HD bool has_interiors() const { return scene.has_containers || scene.has_subsurface; }
  SUNDOG_HD bool needs_notes() const { return has_interiors() || scene.has_panes || film.layers.count() > 0; }
  SUNDOG_HD bool has_motion() const {
    return scene.surfaces.moves() || !scene.lights.keys.empty() || scene.exposure.has_flow || !camera_keys.empty();
  }
  SUNDOG_HD bool needs_exposure() const {
    return (has_motion() && !has_one_time) || scene.exposure.wavelengths.are_in_use();
  }

  SUNDOG_HD void drop_notes() {
    scene.has_containers = scene.has_subsurface = scene.has_panes = scene.has_thin_panes = scene.has_holdouts = false;
    scene.groups = {};
    film.layers = {};
  }

  SUNDOG_HD void drop_exposure() {
    scene.surfaces.segment_roots = {};
    scene.lights.keys = {};
    scene.exposure = {};
    camera_keys = {};
  }
};

}  // namespace sundog
