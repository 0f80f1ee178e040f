// How a scene is to be rendered and displayed.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>

#include "core/image.h"
#include "core/names.h"
#include "core/vector.h"
#include "scene/passes.h"

namespace sundog {

constexpr uint32_t max_samples = 1 << 24, max_path_depth = 16384;
constexpr float max_filter_radius = 16, max_exposure = 64;

enum class FilterKind : uint8_t { Box, Triangle, Gaussian, BlackmanHarris, Mitchell, Lanczos };

/// A separable pixel filter.
struct PixelFilter {
  FilterKind kind;
  Vec2 radius;  ///< In pixels.
  Vec2 shape;   ///< Gaussian: sigma. Mitchell: B and C. Lanczos: the window's width.

  bool operator==(const PixelFilter& other) const {
    return kind == other.kind && radius.x == other.radius.x && radius.y == other.radius.y && shape.x == other.shape.x &&
           shape.y == other.shape.y;
  }
};

constexpr PixelFilter gaussian_filter{FilterKind::Gaussian, {1.5f, 1.5f}, {0.5f, 0}};
constexpr Named<PixelFilter> pixel_filters[] = {
    {"box", {FilterKind::Box, {0.5f, 0.5f}, {}}},
    {"triangle", {FilterKind::Triangle, {1, 1}, {}}},
    {"gaussian", gaussian_filter},
    {"blackman-harris", {FilterKind::BlackmanHarris, {1.5f, 1.5f}, {}}},
    {"mitchell", {FilterKind::Mitchell, {2, 2}, {1.0f / 3, 1.0f / 3}}},
    {"lanczos", {FilterKind::Lanczos, {3, 3}, {3, 0}}},
};

enum class SamplerKind : uint8_t { Sobol, Philox };
constexpr Named<SamplerKind> samplers[] = {{"sobol", SamplerKind::Sobol}, {"philox", SamplerKind::Philox}};

/// Auto guides where a trial shows that it pays. Off also keeps to the simplest sampler, whose bits never change.
enum class Guiding : uint8_t { Auto, On, Off };
constexpr Named<Guiding> guiding_choices[] = {{"auto", Guiding::Auto}, {"off", Guiding::Off}, {"on", Guiding::On}};

enum class ToneMap : uint8_t { Agx, Aces, Neutral, Srgb, None };
constexpr Named<ToneMap> tone_maps[] = {{"agx", ToneMap::Agx},
                                        {"aces", ToneMap::Aces},
                                        {"neutral", ToneMap::Neutral},
                                        {"srgb", ToneMap::Srgb},
                                        {"none", ToneMap::None}};

enum class RenderMode : uint8_t { PathTrace, March, Iso, Voxels, Opacity, Mip, Slice, Bricks };
constexpr Named<RenderMode> render_modes[] = {{"path", RenderMode::PathTrace},  {"march", RenderMode::March},
                                              {"opacity", RenderMode::Opacity}, {"mip", RenderMode::Mip},
                                              {"iso", RenderMode::Iso},         {"voxels", RenderMode::Voxels},
                                              {"slice", RenderMode::Slice},     {"bricks", RenderMode::Bricks}};

/// A flat mode shows a grid's values in display colours. It takes no notice of lights or of the tone map.
SUNDOG_HD bool is_flat(RenderMode mode) { return mode >= RenderMode::Opacity; }

enum class BrickView : uint8_t { Nodes, Steps };
constexpr Named<BrickView> brick_views[] = {{"nodes", BrickView::Nodes}, {"steps", BrickView::Steps}};

/// In the order of the axes of RAS that they lie across.
enum class AnatomicalPlane : uint8_t { Sagittal, Coronal, Axial };
constexpr Named<AnatomicalPlane> anatomical_planes[] = {
    {"sagittal", AnatomicalPlane::Sagittal}, {"coronal", AnatomicalPlane::Coronal}, {"axial", AnatomicalPlane::Axial}};

enum class Convention : uint8_t { Radiological, Neurological };
constexpr Named<Convention> conventions[] = {{"radiological", Convention::Radiological},
                                             {"neurological", Convention::Neurological}};

struct SlicePlane {
  std::optional<Vec3d> normal;             ///< Without one, the axis that is nearest to the direction of view.
  std::optional<Vec3d> point;              ///< Without one, the middle of the volumes.
  bool is_flat = false;                    ///< Asks for a camera that faces the plane, without perspective.
  std::optional<AnatomicalPlane> anatomy;  ///< In place of the normal.
  Convention convention = Convention::Radiological;
  bool is_bare = false;  ///< A flat one gets no letters and no scale bar.
};

/// An endless floor that is seen only by the shadows on it.
struct Ground {
  Vec3d point{}, up{0, 1, 0};
  double size = 1;  ///< The longest side of what stands on it.

  double level() const { return dot(point, normalize(up)); }
  Ground at_level(std::optional<double> height) const {
    return {height ? point + normalize(up) * (*height - level()) : point, up, size};
  }
};

/// What the camera sees behind the scene. It gives no light.
struct Background {
  enum class Kind : uint8_t { Environment, Blurred, Color, File };

  Kind kind = Kind::Environment;
  double blur_degrees = 10;
  Rgb color{};
  std::string file;
  std::shared_ptr<const Image> plate;  ///< Of the file, once it is read and fitted to the image.

  std::span<const Rgb> pixels() const { return plate ? std::span<const Rgb>(plate->pixels) : std::span(&color, 1); }
};

/// Placed around the subject, whatever its size.
struct StudioLight {
  double azimuth_degrees = 0, elevation_degrees = 0;
  double intensity = 1;  ///< The radiance that it gives white paper which faces it.
  double size = 1;       ///< Its side, over the subject's diagonal.
  Rgb color{1, 1, 1};
};

/// Auto leaves the default light and tone map to each format.
enum class Look : uint8_t { Auto, Neutral, Product };
constexpr Named<Look> looks[] = {{"auto", Look::Auto}, {"neutral", Look::Neutral}, {"product", Look::Product}};

enum class DepthFormat : uint8_t { Exr, Png, Npy };
constexpr Named<DepthFormat> depth_formats[] = {
    {"exr", DepthFormat::Exr}, {"png", DepthFormat::Png}, {"npy", DepthFormat::Npy}};

/// scene/table/render_table.cpp has their flags, keys and ranges.
struct RenderSettings {
  int width = 1280, height = 720;
  uint32_t samples = 256;
  uint32_t max_depth = 64;  ///< Scattering events on a path: 0 shows emitters, 1 adds direct light.
  uint64_t seed = 0;
  PixelFilter filter = gaussian_filter;
  SamplerKind sampler = SamplerKind::Sobol;
  Guiding guiding = Guiding::Auto;
  float clamp = infinity;       ///< Caps what one scattered path adds to a pixel. Biased.
  float sensitivity = 1;        ///< Scales the linear image: pbrt's ISO / 100, times the time that its shutter is open.
  bool clamps_as_film = false;  ///< As pbrt's does: after the sensitivity, and also what the camera sees directly.
  float exposure = 0;           ///< Stops, applied before the tone map.
  ToneMap tone_map = ToneMap::Agx;
  RenderMode mode = RenderMode::PathTrace;
  float step = 0.5f;  ///< Of the raymarcher, in voxels.
  SlicePlane slice;
  BrickView bricks = BrickView::Nodes;
  bool has_color_bar = false;
  bool is_transparent = false;         ///< The camera sees no environment, and the image gets an alpha.
  float noise = 0;                     ///< Above 0, a pixel stops early once its relative error is below this.
  bool wants_ground = false;           ///< Asks staging to put a `ground` under the scene.
  std::optional<double> ground_level;  ///< Without it, that of the scene's lowest point.
  std::optional<Ground> ground;
  std::vector<Pass> passes;
  bool denoises = false;
  Look look = Look::Auto;
  Background background;
  std::vector<StudioLight> lights;  ///< For staging to add.
  float shadow_reach = 0;  ///< Above 0, the ground's shadow fades out within so many times Ground::size to the side.
  DepthFormat depth_format = DepthFormat::Exr;
  float depth_scale = 1000;       ///< A PNG's steps in a world unit.
  std::vector<Pass> kept_passes;  ///< Rendered for a caller, and written to no file.

  bool has_pass(Pass pass) const { return std::find(passes.begin(), passes.end(), pass) != passes.end(); }
  /// With the pass, the image gets an alpha even though its background stays.
  bool has_alpha() const { return is_cut_out() || renders(Pass::Alpha); }
  bool renders(Pass pass) const {
    return has_pass(pass) || std::count(kept_passes.begin(), kept_passes.end(), pass) > 0;
  }
  /// A colour or a picture, which goes behind the image after the tone map so that it shows as it was given.
  bool has_backdrop() const { return !is_transparent && background.kind >= Background::Kind::Color; }
  /// The film holds premultiplied colours, without a background.
  bool is_cut_out() const { return is_transparent || has_backdrop(); }
  /// A flat mode has no light to cast a shadow.
  bool shows_ground() const { return ground && !is_flat(mode); }
  /// The raymarcher's modes have no paths to guide.
  Guiding guiding_in_mode() const { return mode == RenderMode::PathTrace ? guiding : Guiding::Off; }
  ToneMap display_curve() const { return is_flat(mode) ? ToneMap::None : tone_map; }

  /// Also takes the samples down to what the mode needs.
  void choose_mode(RenderMode chosen) {
    mode = chosen;
    if (mode != RenderMode::PathTrace)
      samples = min(samples, is_flat(mode) ? 16U : mode == RenderMode::March ? 32U : 64U);
  }

  /// Also sets what the look is made of, which later settings may change again.
  void choose_look(Look chosen) {
    look = chosen;
    if (look != Look::Auto) tone_map = ToneMap::Neutral;
    if (look != Look::Product) return;
    if (const RenderSettings plain; width == plain.width && height == plain.height) width = height = 1024;
    background = {.kind = Background::Kind::Color, .color = gray(1)};
    wants_ground = true;
    shadow_reach = 0.25f;
    clamp = min(clamp, 10.0f);
  }
};

}  // namespace sundog
