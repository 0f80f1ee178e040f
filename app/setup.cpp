#include "app/setup.h"

#include <algorithm>

#include "app/option_checks.h"
#include "assets/builtin.h"
#include "core/stopwatch.h"
#include "core/text.h"
#include "scene/gltf/surroundings.h"
#include "scene/sky.h"

namespace sundog {
namespace {

/// A longer lens than the usual one, as product photographs have.
constexpr double model_fov_degrees = 30;

void apply_settings(const Options& options, RenderSettings& settings) {
  if (options.mode) settings.choose_mode(*options.mode);
  settings.step = options.step.value_or(settings.step);
  settings.bricks = options.bricks.value_or(settings.bricks);
  settings.has_color_bar |= options.has_color_bar;
  settings.slice.is_flat |= options.slice.is_flat;
  if (options.slice.normal) settings.slice.normal = options.slice.normal;
  if (options.slice.point) settings.slice.point = options.slice.point;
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

/// The volume's own way up counts only if it stands alone, and nothing else says.
std::optional<Pose> subject_pose(const Options& options, const Scene& scene) {
  return options.up || scene.camera || !scene.instances.empty() ? std::nullopt : scene.pose;
}

/// Faces the plane from just before it, so that nothing comes between, and fits the volumes' cross-section.
Camera flat_slice_camera(const Options& options, const Scene& scene, Camera camera) {
  const auto [point, normal] = place_slice(scene.settings.slice, scene.media, camera);
  if (length(cross(normalize(camera.up), normal)) < 1e-3) {  // seen from above, the subject's front is at the top
    const std::optional<Pose> pose = subject_pose(options, scene);
    camera.up = pose ? pose->front : rotation_to(camera.up).vector({0, 0, -1});
  }
  const Vec3d right = normalize(cross(camera.up, normal));
  const Transform axes{right, cross(normal, right), normal, point};
  Boxd section;
  for (const Medium& medium : scene.media) {
    if (medium.grid) section.grow(transformed(medium.framing_bounds(), inverse(axes)));
  }
  if (section.empty()) section = {splat(-1.0), splat(1.0)};
  const Camera::Window window = default_window(static_cast<double>(scene.settings.width) / scene.settings.height);
  const double size = max(section.size().x / window.right, section.size().y / window.top);
  const Vec3d target = options.target ? *options.target - normal * dot(*options.target - point, normal)
                                      : axes.point({section.center().x, section.center().y, 0});
  return {.is_placed = true,
          .eye = target + normal * (1e-3 * size),
          .target = target,
          .up = axes.y,
          .orthographic_size = options.orthographic_size.value_or(size)};
}

struct SurfaceTotals {
  double area = 0;
  Vec3d facing{};    ///< The sum of the single-sided faces' normals, each times its area.
  double power = 0;  ///< Radiance times area, of the emitters that are more than a glow.
};

/// Large meshes are sampled.
SurfaceTotals total_surfaces(const Scene& scene) {
  const size_t samples = max(size_t{16}, (size_t{1} << 16) / (1 + scene.instances.size()));
  SurfaceTotals totals;
  for (const auto& [object, to_world] : scene.instances) {
    for (const Shape& shape : scene.objects[object].shapes) {
      if (!shape.mesh || shape.appearance.is_invisible()) continue;
      const Mesh& mesh = *shape.mesh;
      const Transform transform = to_world * shape.to_object;
      const Textured<Rgb>& radiance = shape.appearance.emission.radiance;
      const double brightness = max_component(radiance.value);
      const bool is_lamp = brightness > (radiance.texture == no_index ? 0.25 : 1);
      const size_t stride = 1 + mesh.triangles.size() / samples;
      const double weight = std::copysign(0.5 * static_cast<double>(stride), transform.determinant());
      for (size_t i = 0; i < mesh.triangles.size(); i += stride) {
        const auto side = [&](int corner) {
          return transform.vector(mesh.position(mesh.triangles[i][corner]) - mesh.position(mesh.triangles[i].x));
        };
        const Vec3d normal = cross(side(1), side(2)) * weight;
        if (!is_finite(normal)) continue;
        totals.area += length(normal);
        if (shape.is_one_sided) totals.facing += normal;
        if (is_lamp) totals.power += brightness * length(normal);
      }
    }
  }
  return totals;
}

struct FramedSubject {
  std::vector<Vec3d> outline;
  Vec3d facing{};  ///< The mean normal: of length 1 for a single-sided sheet, and 0 for a solid.
};

FramedSubject subject_of(const Scene& scene) {
  if (scene.models.empty()) return {outline_points(scene)};
  const auto measure = [](const Scene& shown) {
    const SurfaceTotals totals = total_surfaces(shown);
    return FramedSubject{outline_points(shown), totals.area > 0 ? totals.facing / totals.area : Vec3d{}};
  };
  const std::optional<gltf::ShapePlace> dome = gltf::find_sky_dome(scene, 0);
  if (!dome) return measure(scene);
  Scene within = scene;
  within.objects[dome->object].shapes[dome->shape].appearance = {.alpha = constant(0.0f)};
  return measure(within);
}

/// So that one camera holds every frame, whichever of them are rendered.
FramedSubject subject_in_motion(Options options, const Scene& scene) {
  constexpr int steps = 16;
  constexpr size_t points_per_pose = 100'000;
  const double duration = animation_seconds(scene.models);
  if (duration == 0 || !options.load.frame || options.load.model.seconds) return subject_of(scene);
  if (!options.load.sequences) options.load.sequences = std::make_shared<Sequences>();
  FramedSubject whole;
  for (int step = 0; step <= steps; ++step) {
    options.load.model.seconds = duration * step / steps;
    Warnings repeated;
    const auto [pose, facing] = subject_of(load_inputs(options, repeated));
    whole.facing += facing / (steps + 1.0);
    for (size_t i = 0; i < pose.size(); i += 1 + pose.size() / points_per_pose) whole.outline.push_back(pose[i]);
  }
  return whole;
}

/// A three-quarter view that leans towards the model's broadest side, so that a card is seen from the front and a floor
/// plan from above. A single-sided sheet is seen from the side that shows.
Vec3d model_view(const FramedSubject& subject, const Transform& axes) {
  Boxd box;
  for (const Vec3d& point : subject.outline) box.grow(axes.transposed(point));
  const Vec3d size = box.empty() ? Vec3d{} : box.size();
  const Vec3d way = Vec3d{0.6, 0.4, 1} * Vec3d{size.y * size.z, size.x * size.z, size.x * size.y};
  if (!(max_component(way) > 0)) return {0, 0, 1};
  const Vec3d view = normalize(Vec3d{way.x, way.y, max(way.z, 0.8 * max(way.x, way.y))});
  const Vec3d facing = axes.transposed(subject.facing);
  if (length(facing) < 0.5 || dot(facing, view) > 0.1) return view;
  const auto sign = [](double part) { return part < -0.1 ? -1.0 : 1.0; };
  return view * Vec3d{sign(facing.x), sign(facing.y), sign(facing.z)};
}

bool are_all_inputs(const Options& options, std::initializer_list<std::string_view> extensions) {
  return options.load.with.empty() && std::ranges::all_of(options.inputs, [&](const std::string& input) {
           return std::ranges::count(extensions, lowercase(Path(input).extension().string())) > 0;
         });
}

/// glTF gives the vertical field of view, and a Camera that of the shorter side. Call before the size is applied.
void keep_vertical_view(const Options& options, Scene& scene) {
  if (!scene.camera || !options.size || !are_all_inputs(options, {".gltf", ".glb"})) return;
  const auto narrowing = [](double width, double height) { return min(width / height, 1.0); };
  const double factor =
      narrowing(options.size->first, options.size->second) / narrowing(scene.settings.width, scene.settings.height);
  if (factor == 1) return;
  double& degrees = scene.camera->fov_degrees;
  degrees = clamp(std::atan(std::tan(radians(degrees) / 2) * factor) * 360 / std::numbers::pi, min_fov_degrees,
                  max_fov_degrees);
  scene.camera->orthographic_size *= factor;
}

/// Exporters leave a faint Ke on materials that are no lamps.
bool has_only_faint_emitters(const Options& options, const Scene& scene) {
  constexpr double least_mean_radiance = 0.01;
  if (!are_all_inputs(options, {".obj"})) return false;
  const SurfaceTotals totals = total_surfaces(scene);
  return totals.power < least_mean_radiance * totals.area;
}

Camera choose_camera(const Options& options, const Scene& scene) {
  Camera camera = scene.camera.value_or(Camera{});
  const std::optional<Pose> pose = subject_pose(options, scene);
  if (pose) camera.up = pose->up;
  const bool shows_models = !scene.camera && !scene.models.empty();
  if (shows_models && !options.eye) camera.fov_degrees = model_fov_degrees;
  camera.up = options.up.value_or(camera.up);
  camera.fov_degrees = options.fov_degrees.value_or(camera.fov_degrees);
  if (options.fov_degrees) camera.orthographic_size = 0;
  if (options.fov_degrees || options.orthographic_size) camera.window.reset();
  std::optional<Vec3d> aim = options.target;
  if (!camera.is_placed) {
    if (!aim && !(camera.target == Vec3d{})) aim = camera.target;
    const Transform axes = pose ? view_axes(pose->up, pose->front) : rotation_to(camera.up);
    const FramedSubject subject = subject_in_motion(options, scene);
    constexpr Vec3d three_quarter_view{0.55, 0.4, 1};
    camera.eye = camera.target + axes.vector(shows_models ? model_view(subject, axes) : three_quarter_view);
    frame_points(camera, subject.outline, static_cast<double>(scene.settings.width) / scene.settings.height);
    if (aim) camera.eye += *aim - camera.target;
  }
  camera.eye = options.eye.value_or(camera.eye);
  camera.target = aim.value_or(camera.target);
  camera.orthographic_size = options.orthographic_size.value_or(camera.orthographic_size);
  camera.lens_radius = options.lens_radius.value_or(camera.lens_radius);
  camera.focus_distance = options.focus_distance.value_or(options.target ? 0 : camera.focus_distance);
  const bool is_flat_slice = scene.settings.mode == RenderMode::Slice && scene.settings.slice.is_flat;
  return is_flat_slice ? flat_slice_camera(options, scene, camera) : camera;
}

/// Also in a frame where it is out.
bool has_fire(const Scene& scene) {
  const RenderMode mode = scene.settings.mode;
  return (mode == RenderMode::PathTrace || mode == RenderMode::March) &&
         std::ranges::any_of(scene.media,
                             [](const Medium& medium) { return medium.fire.intensity > 0 && medium.fire.glow().grid; });
}

EnvironmentEdit choose_environment(const Options& options, const Scene& scene, const Camera& camera) {
  // Under a bright sky fire is lost, and a volume by itself has nothing to stand out against.
  const bool suits_studio =
      has_fire(scene) || (scene.instances.empty() && std::ranges::any_of(scene.media, &Medium::is_free));
  static const EnvironmentChoice default_studio = Studio{}, default_sky = DefaultSky{};
  const EnvironmentChoice& choice = options.environment ? *options.environment
                                    : suits_studio      ? default_studio
                                                        : default_sky;
  const std::optional<Pose> pose = subject_pose(options, scene);
  const Vec3d up = options.up.value_or(pose ? pose->up : scene.up);
  if (!options.environment && !suits_studio && !scene.models.empty()) {
    // It makes way for the models' own lights, so that the two together do not burn out.
    double illuminance = 0;
    for (const ModelInfo& model : scene.models) illuminance = max(illuminance, model.illuminance);
    return {.source = LightSource::Softbox,
            .axes = view_axes(up, camera.eye - camera.target),
            .intensity = static_cast<float>(max(1 - illuminance / 8, 0.5))};
  }
  const Transform axes = pose ? view_axes(up, pose->front) : rotation_to(up);
  if (const Rgb* color = std::get_if<Rgb>(&choice))
    return {.source = LightSource::Color, .color = *color, .axes = axes};
  if (const Path* file = std::get_if<Path>(&choice)) return {.source = LightSource::File, .file = *file, .axes = axes};
  if (std::holds_alternative<Softbox>(choice))
    return {.source = LightSource::Softbox, .axes = view_axes(up, camera.eye - camera.target)};
  if (std::holds_alternative<DefaultSky>(choice)) return {.source = LightSource::Sky, .axes = axes};
  return {.source = LightSource::Studio,
          .axes = view_axes(up, camera.eye - camera.target),
          .intensity = has_fire(scene) && !options.environment ? 0.2f : 1};
}

}  // namespace

Transform view_axes(Vec3d up, Vec3d towards_viewer) {
  const Vec3d y = normalize(up), right = cross(y, towards_viewer);
  if (!(length(right) > 1e-6 * length(towards_viewer))) return rotation_to(up);
  return {normalize(right), y, cross(normalize(right), y), {}};
}

void print_warnings(const Warnings& warnings) {
  for (const std::string& warning : warnings.list()) fmt::print(stderr, "sundog: warning: {}\n", warning);
}

Scene load_inputs(const Options& options, Warnings& warnings) {
  LoadOptions load = options.load;
  load.add_builtin = add_builtin;
  load.keeps_signs |= options.mode == RenderMode::Slice;
  return load_scene(options.inputs, load, warnings);
}

Staging stage_scene(const Options& options, Scene& scene, Warnings& warnings, const std::optional<Camera>& camera) {
  RenderSettings& settings = scene.settings;
  keep_vertical_view(options, scene);
  apply_settings(options, settings);
  const bool is_placed = scene.camera && scene.camera->is_placed;
  Staging staging{camera && !is_placed ? *camera : choose_camera(options, scene)};
  check_model_options(options, scene, warnings);
  check_volume_options(options, scene, staging.camera, warnings);
  if (settings.slice.is_flat && settings.mode == RenderMode::Slice)
    settings.slice.normal = staging.camera.eye - staging.camera.target;
  // Scattered only once, a cloud is far darker than the path tracer's.
  const bool is_bare_march =
      settings.mode == RenderMode::March && !scene.has_lights() && scene.instances.empty() && !has_fire(scene);
  if (is_bare_march && !options.environment && !options.exposure && settings.exposure == 0) settings.exposure = 1.3f;
  const bool wants_environment = options.environment || scene.needs_environment();
  const bool is_too_dark = !wants_environment && has_only_faint_emitters(options, scene);
  if (is_too_dark)
    warnings.add(options.inputs.front(),
                 "the emitters are too faint to light the model, so the sky is kept; --env 0,0,0 turns it off");
  if (wants_environment || is_too_dark) staging.environment = choose_environment(options, scene, staging.camera);
  return staging;
}

Shot prepare_shot(const Options& options, Warnings& warnings, const std::optional<Camera>& camera) {
  const Stopwatch stopwatch;
  Scene scene = load_inputs(options, warnings);
  const Staging staging = stage_scene(options, scene, warnings, camera);
  SceneEditor().apply({.environment = staging.environment}, scene, options.inputs.front(), warnings);
  Shot shot{.camera = staging.camera, .settings = scene.settings, .is_animated = animation_seconds(scene.models) > 0};
  shot.load_seconds = stopwatch.seconds();
  shot.scene = std::make_shared<const FlatScene>(scene, warnings);
  shot.build_seconds = stopwatch.seconds() - shot.load_seconds;
  return shot;
}

StartingDevice::StartingDevice(const Options& options)
    : options_(options), starting_(std::async(std::launch::async, [&options] { return Device(options.device); })) {}

const Device& StartingDevice::get() {
  if (device_) return *device_;
  const Device& device = device_.emplace(starting_.get());
  if (options_.device.kind == DeviceRequest::Kind::Auto)
    tell(options_, "Using {}, {}.", device.name(),
         device.is_gpu() ? "the first GPU" : "because " + device.fallback_reason());
  return device;
}

Setup set_up(const Options& options) {
  StartingDevice device(options);
  Warnings warnings;
  Shot shot = prepare_shot(options, warnings);
  print_warnings(warnings);
  return {std::move(shot), device.get()};
}

}  // namespace sundog
