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
}

/// The size of every sample's weight.
float gain_of(const PixelFilter& filter) {
  HostMemory memory;
  const FilterView view = make_filter_view(filter, memory);
  return std::abs(view.x.weights[0] * view.y.weights[0]);
}

}  // namespace

RenderView ViewMaker::make(const FlatScene& scene, const SceneView& view, const Camera& camera,
                           const RenderSettings& settings) {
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
  RenderView made{.scene = view,
                  .camera = scene.camera_view(camera, settings.width, settings.height),
                  .filter = filter_view_,
                  .width = static_cast<uint32_t>(settings.width),
                  .height = static_cast<uint32_t>(settings.height),
                  .max_depth = settings.mode == RenderMode::PathTrace ? settings.max_depth
                                                                      : min(settings.max_depth, max_specular_depth),
                  .seed = settings.seed,
                  .sampler = settings.sampler,
                  .clamp = settings.clamp,
                  .mode = settings.mode,
                  .step = settings.step,
                  .slice = scene.plane_view(settings.slice, camera),
                  .bricks = settings.bricks,
                  .has_negative_filter =
                      settings.filter.kind == FilterKind::Mitchell || settings.filter.kind == FilterKind::Lanczos,
                  .is_transparent = settings.is_transparent,
                  .filter_gain = filter_gain_};
  const Vec3d origin = scene.geometry().origin;
  const bool is_parallel = camera.orthographic_size > 0;
  made.scene.eye = is_parallel ? -made.camera.axes.z : (camera.eye - origin).as<float>();
  made.scene.eye_weight = is_parallel ? 0 : 1;
  if (settings.ground)
    made.ground = {(settings.ground->point - origin).as<float>(), normalize(settings.ground->up).as<float>()};
  return made;
}

}  // namespace sundog
