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
#include "scene/track.h"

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

/// Each removes an artefact at the price of a slight bias.
enum class SurfaceFix : uint8_t { Terminator, NormalMaps, Panes };

constexpr Named<SurfaceFix> surface_fix_names[] = {
    {"terminator", SurfaceFix::Terminator}, {"normal-maps", SurfaceFix::NormalMaps}, {"panes", SurfaceFix::Panes}};

struct LightGroup {
  std::string name;
  std::vector<std::string> members;  ///< Names, labels or kinds of lights.
};

constexpr size_t max_light_groups = 32;
/// The group of the lights that no other takes.
constexpr std::string_view other_lights = "other";

/// Of linear images. The renderer's own is the first.
enum class OutputSpace : uint8_t { Rec709, AcesCg, Rec2020 };

constexpr Named<OutputSpace> output_spaces[] = {
    {"rec709", OutputSpace::Rec709}, {"acescg", OutputSpace::AcesCg}, {"rec2020", OutputSpace::Rec2020}};

/// A display and a view of an OpenColorIO config. It takes the tone map's place.
struct ColorView {
  std::string config, display, view;
  std::shared_ptr<const std::vector<Rgb>> table;  ///< As in ViewTable, once the config is read.
};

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
  float depth_scale = 1000;                              ///< A PNG's steps in a world unit.
  std::vector<Pass> kept_passes;                         ///< Rendered for a caller, and written to no file.
  std::optional<std::vector<SurfaceFix>> surface_fixes;  ///< Without a list, all of them unless `is_unbiased`.
  bool is_unbiased = false;                              ///< As a pbrt scene is meant to be.
  bool is_spectral = false;
  Shutter shutter;
  std::vector<LightGroup> light_groups;
  OutputSpace color_space = OutputSpace::Rec709;
  ColorView color_view;
  bool is_half = false;
  ExrCompression compression = ExrCompression::Zip;

  bool fixes(SurfaceFix fix) const {
    return surface_fixes ? std::count(surface_fixes->begin(), surface_fixes->end(), fix) > 0 : !is_unbiased;
  }
  /// Whether it matters how the scene moves.
  bool needs_motion() const { return shutter.is_used() || renders(Pass::Motion); }

  /// The film's layers of light in their order, without their values.
  std::vector<PassImage> light_layers() const {
    std::vector<PassImage> layers;
    for (const auto& [name, pass] : pass_names) {
      if (is_light(pass) && renders(pass)) layers.push_back({pass});
    }
    if (!light_groups.empty()) layers.push_back({Pass::LightGroup, {}, std::string(other_lights)});
    for (const LightGroup& group : light_groups) layers.push_back({Pass::LightGroup, {}, group.name});
    return layers;
  }

  /// The same for all that go into files.
  std::vector<PassImage> written_passes() const {
    std::vector<PassImage> all;
    all.reserve(passes.size());
    for (const Pass pass : passes) all.push_back({pass});
    std::ranges::copy_if(light_layers(), std::back_inserter(all),
                         [](const PassImage& layer) { return layer.pass == Pass::LightGroup; });
    return all;
  }

  bool needs_objects() const { return renders(Pass::ObjectId) || renders(Pass::Cryptomatte); }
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
