#include "app/setup.h"

#include <future>

#include "assets/builtin.h"
#include "core/stopwatch.h"
#include "scene/sky.h"

namespace sundog {
namespace {

void apply_settings(const Options& options, RenderSettings& settings) {
  if (options.size) std::tie(settings.width, settings.height) = *options.size;
  settings.samples = options.samples.value_or(options.seconds ? max_samples : settings.samples);
  settings.max_depth = options.max_depth.value_or(settings.max_depth);
  settings.seed = options.seed.value_or(settings.seed);
  settings.filter = options.filter.value_or(settings.filter);
  settings.sampler = options.sampler.value_or(settings.sampler);
  settings.clamp = options.clamp.value_or(settings.clamp);
  settings.exposure = options.exposure.value_or(settings.exposure);
  settings.tone_map = options.tone_map.value_or(settings.tone_map);
}

Camera choose_camera(const Options& options, const Scene& scene) {
  Camera camera = scene.camera.value_or(Camera{});
  camera.up = options.up.value_or(camera.up);
  camera.fov_degrees = options.fov_degrees.value_or(camera.fov_degrees);
  if (options.fov_degrees) camera.orthographic_size = 0;
  if (options.fov_degrees || options.orthographic_size) camera.window.reset();
  std::optional<Vec3d> aim = options.target;
  if (!camera.is_placed) {
    if (!aim && !(camera.target == Vec3d{})) aim = camera.target;
    camera.eye = camera.target + rotation_to(camera.up).vector({0.55, 0.4, 1});  // a three-quarter view from above
    frame_points(camera, outline_points(scene), static_cast<double>(scene.settings.width) / scene.settings.height);
    if (aim) camera.eye += *aim - camera.target;
  }
  camera.eye = options.eye.value_or(camera.eye);
  camera.target = aim.value_or(camera.target);
  camera.orthographic_size = options.orthographic_size.value_or(camera.orthographic_size);
  camera.lens_radius = options.lens_radius.value_or(camera.lens_radius);
  camera.focus_distance = options.focus_distance.value_or(options.target ? 0 : camera.focus_distance);
  return camera;
}

Environment choose_environment(const EnvironmentChoice& choice, Vec3d up, Warnings& warnings) {
  if (const Rgb* color = std::get_if<Rgb>(&choice)) return {.scale = *color};
  const Path* file = std::get_if<Path>(&choice);
  Environment environment = file != nullptr ? environment_from_file(*file, warnings) : sun_and_sky({});
  environment.transform(rotation_to(up));
  return environment;
}

}  // namespace

void print_warnings(const Warnings& warnings) {
  for (const std::string& warning : warnings.list()) fmt::print(stderr, "sundog: warning: {}\n", warning);
}

Scene load_inputs(const Options& options, Warnings& warnings) {
  LoadOptions load = options.load;
  load.add_builtin = add_builtin;
  return load_scene(options.inputs, load, warnings);
}

Setup set_up(const Options& options) {
  std::future<Device> starting = std::async(std::launch::async, [&options] { return Device(options.device); });
  Warnings warnings;
  const Stopwatch stopwatch;
  Scene scene = load_inputs(options, warnings);
  apply_settings(options, scene.settings);
  const Camera camera = choose_camera(options, scene);
  if (options.environment || !scene.has_lights()) {
    scene.environment =
        choose_environment(options.environment.value_or(DefaultSky{}), options.up.value_or(scene.up), warnings);
  }
  const double load_seconds = stopwatch.seconds();
  auto flat = std::make_shared<const FlatScene>(scene, warnings);
  const double build_seconds = stopwatch.seconds() - load_seconds;
  print_warnings(warnings);

  const Device device = starting.get();
  if (options.device.kind == DeviceRequest::Kind::Auto) {
    tell(options, "Using {}, {}.", device.name(),
         device.is_gpu() ? "the first GPU" : "because " + device.fallback_reason());
  }
  return {device, std::move(flat), camera, scene.settings, load_seconds, build_seconds};
}

}  // namespace sundog
