#include "renderer/render_view.h"

namespace sundog {
namespace {

/// The raymarcher's modes follow mirrors and glass this far.
constexpr uint32_t max_specular_depth = 16;

void validate(const RenderSettings& settings) {
  require_image_size(settings.width, settings.height, "the render settings");
  if (settings.samples > max_samples) fail("the render settings: more than {} samples a pixel", max_samples);
  if (settings.max_depth > max_path_depth) fail("the render settings: a depth of more than {}", max_path_depth);
  if (!(settings.step >= min_march_step && settings.step <= max_march_step))
    fail("the render settings: the step must be from {} to {} voxels", min_march_step, max_march_step);
  if (!(settings.noise >= 0)) fail("the render settings: the noise must not be negative");
  if (settings.ground && !(length(settings.ground->up) > 0)) fail("the render settings: the ground has no way up");
  if (settings.mode != RenderMode::PathTrace && !settings.light_layers().empty())
    fail("light passes and light groups need --mode path");
}

/// The size of every sample's weight.
float gain_of(const PixelFilter& filter) {
  HostMemory memory;
  const FilterView view = make_filter_view(filter, memory);
  return std::abs(view.x.weights[0] * view.y.weights[0]);
}

}  // namespace

/// Without its sun, and without the tables that only a light needs.
EnvironmentView ViewMaker::blurred_environment(const DeviceScene& scene, double degrees) {
  EnvironmentView view = scene.view().lights.environment;
  const std::pair wanted(scene.flat().environment().map, degrees);
  if (!wanted.first) return view;
  if (wanted != blurred_for_) {
    blurred_for_ = {};
    const Image image = wanted.first->blurred(degrees);
    blurred_memory_ = backend_.make_memory();
    blurred_ = {.pixels = blurred_memory_->copy(image.pixels),
                .width = image.width,
                .height = image.height,
                .layout = view.layout};
    blurred_for_ = wanted;
  }
  blurred_.scale = view.scale;
  blurred_.axes = view.axes;
  return blurred_;
}

void ViewMaker::add_effects(const DeviceScene& scene, const RenderSettings& settings, RenderView& view) {
  SceneView& own = view.scene;
  own.lifts_terminator = settings.fixes(SurfaceFix::Terminator) && own.has_smooth_meshes;
  own.folds_normal_maps = settings.fixes(SurfaceFix::NormalMaps) && own.has_normal_maps;
  if (own.folds_normal_maps) own.materials.tier = max(own.materials.tier, ShadingTier::MetalRough);
  if (!settings.fixes(SurfaceFix::Panes)) own.has_panes = own.has_thin_panes = false;
  view.matte_samples = settings.samples == max_samples ? 256 : min(settings.samples, 4096U);  // the first is by time

  for (const PassImage& layer : settings.light_layers()) {
    if (layer.pass == Pass::LightGroup) {
      ++view.film.layers.groups;
    } else {
      view.film.layers.light_passes |= 1U << static_cast<int>(layer.pass);
    }
  }
  if (!settings.light_groups.empty()) {
    const auto [lists, of_background] = group_lights(scene.flat().named_lights(), settings.light_groups);
    own.groups = {camera_memory_->copy(lists[0]), camera_memory_->copy(lists[1]), camera_memory_->copy(lists[2])};
    view.film.layers.background_group = of_background;
  }

  if (!settings.is_spectral || settings.mode != RenderMode::PathTrace) return;
  if (!wavelengths_.are_in_use()) {
    spectral_memory_ = backend_.make_memory();
    wavelengths_ = {spectral_memory_->share(all_wavelength_sets()), {spectral_memory_->share(sigmoid_nodes())}};
  }
  wavelengths_.curves = own.exposure.wavelengths.curves;
  own.exposure.wavelengths = wavelengths_;
}

void ViewMaker::add_motion(const DeviceScene& scene, std::span<const Camera> cameras, const RenderSettings& settings,
                           RenderView& view) {
  const auto views_at = [&](const std::vector<double>& times) {
    std::vector<CameraView> views;
    for (const Camera& camera : cameras) {
      for (const double frames : times)
        views.push_back(scene.camera_view(camera_after(camera, frames), settings.width, settings.height));
    }
    return camera_memory_->copy(views);
  };
  if (settings.renders(Pass::Motion)) {
    view.next_cameras = views_at({1});
    view.step_root = camera_memory_->copy(scene.flat().geometry().step.roots);
  }
  if (settings.mode != RenderMode::PathTrace || !settings.shutter.is_used()) {
    view.scene.surfaces.segment_roots = {};
    view.scene.lights.keys = {};
    view.scene.exposure.has_flow = false;
    return;
  }
  if (!scene.flat().suits(settings)) fail("the scene was committed for another shutter");
  view.shutter = {static_cast<float>(settings.shutter.open), static_cast<float>(settings.shutter.close)};
  if (std::ranges::none_of(cameras, &Camera::moves)) return;
  std::vector<double> times;
  for (uint32_t end = 0; end <= camera_segments; ++end)
    times.push_back(settings.shutter.at(static_cast<double>(end) / camera_segments));
  view.camera_keys = views_at(times);
}

RenderView ViewMaker::make(const DeviceScene& scene, std::span<const Camera> cameras, const RenderSettings& settings) {
  validate(settings);
  const auto numbers = [](const PixelFilter& f) {
    return std::tuple(f.kind, f.radius.x, f.radius.y, f.shape.x, f.shape.y);
  };
  if (!memory_ || numbers(filter_) != numbers(settings.filter)) {
    std::unique_ptr<Memory> memory = backend_.make_memory();
    filter_view_ = make_filter_view(settings.filter, *memory);
    filter_gain_ = gain_of(filter_ = settings.filter);
    memory_ = std::move(memory);
  }
  const FlatGeometry& geometry = scene.flat().geometry();
  std::vector<CameraView> views;
  std::vector<Eye> eyes;
  for (const Camera& camera : cameras) {
    const CameraView& view = views.emplace_back(scene.camera_view(camera, settings.width, settings.height));
    eyes.push_back(view.optics == Optics::Orthographic ? Eye{-view.axes.z, 0}
                                                       : Eye{(camera.eye - geometry.origin).as<float>(), 1});
  }
  RenderView made{.scene = scene.view(),
                  .camera = views.front(),
                  .filter = filter_view_,
                  .width = static_cast<uint32_t>(settings.width),
                  .height = static_cast<uint32_t>(settings.height),
                  .max_depth = settings.mode == RenderMode::PathTrace ? settings.max_depth
                                                                      : min(settings.max_depth, max_specular_depth),
                  .seed = settings.seed,
                  .sampler = settings.sampler,
                  .clamp = settings.clamps_as_film ? settings.clamp / settings.sensitivity : settings.clamp,
                  .least_clamped_bounces = settings.clamps_as_film ? 0U : 1U,
                  .mode = settings.mode,
                  .step = settings.step,
                  .slice = scene.flat().plane_view(settings.slice, cameras.front()),
                  .bricks = settings.bricks,
                  .has_negative_filter =
                      settings.filter.kind == FilterKind::Mitchell || settings.filter.kind == FilterKind::Lanczos,
                  .is_transparent = settings.is_cut_out(),
                  .filter_gain = filter_gain_,
                  .origin = geometry.origin,
                  .images = static_cast<uint32_t>(cameras.size())};
  if (settings.guiding_in_mode() != Guiding::Off) {
    LightsView& lights = made.scene.lights;
    if (!lights.sky_choice.cdf.empty()) lights.choice = lights.sky_choice;
    made.has_first_sampler = false;
  }
  made.scene.eyes = {.first = eyes.front(), .image_pixels = made.image_pixels()};
  camera_memory_ = backend_.make_memory();
  if (cameras.size() > 1) {
    made.cameras = camera_memory_->copy(views);
    made.scene.eyes.all = camera_memory_->copy(eyes);
  }
  if (settings.ground) {
    made.ground = {(settings.ground->point - made.origin).as<float>(), normalize(settings.ground->up).as<float>()};
    made.shadow_reach = settings.shadow_reach * static_cast<float>(settings.ground->size);
  }
  made.has_own_background = settings.background.kind == Background::Kind::Blurred && !settings.is_transparent;
  if (made.has_own_background) made.background = blurred_environment(scene, settings.background.blur_degrees);
  add_effects(scene, settings, made);
  add_motion(scene, cameras, settings, made);
  return made;
}

}  // namespace sundog
