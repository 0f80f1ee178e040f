#include "session/setup.h"

#include <algorithm>

#include "assets/builtin.h"
#include "core/stopwatch.h"
#include "core/text.h"
#include "formats/image/backdrop.h"
#include "scene/lamps.h"
#include "scene/objects.h"
#include "scene/sky.h"
#include "session/build_goal.h"
#include "session/framing.h"
#include "session/option_checks.h"

namespace sundog {
namespace {

bool has_only_faint_emitters(const Scene& scene) {
  constexpr double least_mean_radiance = 0.01;
  if (!scene.hints.may_glow_faintly) return false;
  const SurfaceTotals totals = total_surfaces(scene);
  return totals.power < least_mean_radiance * totals.area;
}

/// Also in a frame where it is out.
bool has_fire(const Scene& scene) {
  const RenderMode mode = scene.settings.mode;
  return (mode == RenderMode::PathTrace || mode == RenderMode::March) && any_glows(scene.media);
}

Vec3d scene_up(const SceneRequest& request, const Scene& scene) {
  const std::optional<Orientation> pose = subject_pose(request, scene);
  return request.up().value_or(pose && !scene.is_up_given ? pose->up : scene.up);
}

/// The one that the request names, or else one that suits the scene.
EnvironmentEdit choose_environment(const SceneRequest& request, const Scene& scene, const Camera& camera) {
  // Under a bright sky fire is lost, and a volume by itself has nothing to stand out against.
  const bool suits_studio =
      has_fire(scene) || (scene.has_only_volumes() && std::ranges::any_of(scene.media, &Medium::is_free));
  static const EnvironmentChoice default_studio = Studio{}, default_sky = DefaultSky{};
  const EnvironmentChoice& choice = request.environment ? *request.environment
                                    : suits_studio      ? default_studio
                                                        : default_sky;
  const Vec3d up = scene_up(request, scene);
  const Look look = scene.settings.look;
  if (!request.environment && (look != Look::Auto || (!suits_studio && !scene.models.empty()))) {
    // It makes way for the models' own lights, so that the two together do not burn out.
    double illuminance = 0;
    for (const ModelInfo& model : scene.models) illuminance = max(illuminance, model.illuminance);
    return {.source = look == Look::Product ? LightSource::Tent : LightSource::Softbox,
            .axes = view_axes(up, camera.eye - camera.target),
            .intensity = static_cast<float>(max(1 - illuminance / 8, 0.5))};
  }
  const Transform axes = subject_axes(request, scene);
  if (const Rgb* color = std::get_if<Rgb>(&choice))
    return {.source = LightSource::Color, .color = *color, .axes = axes};
  if (const Path* file = std::get_if<Path>(&choice)) return {.source = LightSource::File, .file = *file, .axes = axes};
  if (std::holds_alternative<Softbox>(choice))
    return {.source = LightSource::Softbox, .axes = view_axes(up, camera.eye - camera.target)};
  if (std::holds_alternative<LightTent>(choice))
    return {.source = LightSource::Tent, .axes = view_axes(up, camera.eye - camera.target)};
  if (std::holds_alternative<DefaultSky>(choice)) return {.source = LightSource::Sky, .axes = axes};
  return {.source = LightSource::Studio,
          .axes = view_axes(up, camera.eye - camera.target),
          .intensity = has_fire(scene) && !request.environment ? 0.2f : 1};
}

}  // namespace

Transform view_axes(Vec3d up, Vec3d towards_viewer) {
  const Vec3d y = normalize(up), right = cross(y, towards_viewer);
  if (!(length(right) > 1e-6 * length(towards_viewer))) return rotation_to(up);
  return {normalize(right), y, cross(normalize(right), y), {}};
}

/// If the file does not say which way is up, the axis nearest to its camera's is taken.
Vec3d ground_up(const SceneRequest& request, const Scene& scene) {
  if (request.up() || scene.is_up_given || !scene.camera || !scene.hints.is_up_from_camera)
    return scene_up(request, scene);
  const int axis = largest_axis(abs(scene.camera->up));
  return unit_vector(axis).as<double>() * std::copysign(1.0, scene.camera->up[axis]);
}

void apply_settings(const Overrides<RenderSettings>& given, RenderSettings& settings) {
  if (const auto mode = given.get(&RenderSettings::mode)) settings.choose_mode(*mode);
  if (const auto look = given.get(&RenderSettings::look)) settings.choose_look(*look);
  given.apply(settings);
}

/// A Camera's field of view is that of the shorter side.
void resize_camera(const SceneRequest& request, Scene& scene) {
  const auto size = request.size();
  if (!scene.camera || !size || !scene.hints.is_fov_vertical) return;
  const auto narrowing = [](double width, double height) { return min(width / height, 1.0); };
  const double factor = narrowing(size->first, size->second) / narrowing(scene.settings.width, scene.settings.height);
  if (factor == 1) return;
  double& degrees = scene.camera->fov_degrees;
  degrees = clamp(std::atan(std::tan(radians(degrees) / 2) * factor) * 360 / std::numbers::pi, min_fov_degrees,
                  max_fov_degrees);
  scene.camera->orthographic_size *= factor;
}

Transform subject_axes(const SceneRequest& request, const Scene& scene) {
  const std::optional<Orientation> pose = subject_pose(request, scene);
  const Vec3d up = scene_up(request, scene);
  return pose ? view_axes(up, pose->front) : rotation_to(up);
}

EnvironmentEdit light_scene(const SceneRequest& request, Scene& scene, const Camera& camera, Warnings& warnings) {
  const std::string place = request.inputs.empty() ? "world" : request.inputs.front();
  const Look look = scene.settings.look;
  // Under a look, a mesh file's emitters count for as little as a glTF file's do.
  const bool is_lit_by_look =
      !scene.environment && (look == Look::Product || (look == Look::Neutral && scene.hints.may_glow_faintly));
  const bool wants_environment = request.environment || scene.needs_environment() || is_lit_by_look;
  const bool is_too_dark = !wants_environment && !scene.environment && has_only_faint_emitters(scene);
  if (is_too_dark)
    warnings.add(place, "the emitters are too faint to light the model, so the sky is kept; --env 0,0,0 turns it off");
  EnvironmentEdit edit;
  if (wants_environment || is_too_dark) edit = choose_environment(request, scene, camera);
  const bool is_adjusted = request.environment_turn_degrees != 0 || request.environment_intensity != 1;
  if (is_adjusted && edit.source == LightSource::Scene) edit.axes = rotation_to(ground_up(request, scene));
  edit.turn_degrees = request.environment_turn_degrees;
  edit.intensity *= request.environment_intensity;
  if (request.environment && scene.is_environment_from_with)
    warnings.add("--with", "its environment is replaced by that of --env");
  if ((scene.environment_change || is_adjusted) && !scene.environment && edit.source == LightSource::Scene)
    warnings.add(place, "there is no environment to turn or dim; --env adds one");
  if (!scene.settings.lights.empty()) {
    const Transform axes =
        subject_pose(request, scene) ? subject_axes(request, scene) : rotation_to(ground_up(request, scene));
    add_studio_lights(scene, scene.settings.lights, summarize(scene).bounds, axes);
  }
  return edit;
}

Scene load_inputs(const SceneRequest& request, Warnings& warnings) {
  LoadOptions load = request.load;
  load.add_builtin = add_builtin;
  load.up = request.up().value_or(load.up);
  load.keeps_signs |= request.render.values().mode == RenderMode::Slice;
  // A shop picture is framed afresh.
  if (request.render.values().look == Look::Product && load.model.camera.empty()) load.model.camera = "none";
  load.prepare_for(request.render.values());
  Scene scene = load_scene(request.inputs, load, warnings);
  // A scene file may give the shutter only after another input has been read.
  RenderSettings settings = scene.settings;
  apply_settings(request.render, settings);
  if (scene.sampled_frames.size() != 1 || !settings.needs_motion()) return scene;
  load.prepare_for(settings);
  scene = {};
  return load_scene(request.inputs, load, warnings);
}

Staging stage_scene(const SceneRequest& request, Scene& scene, Warnings& warnings,
                    const std::optional<Camera>& camera) {
  RenderSettings& settings = scene.settings;
  resize_camera(request, scene);
  apply_settings(request.render, settings);
  if (request.seconds && !request.render.has(&RenderSettings::samples)) settings.samples = max_samples;
  load_display_files(settings);
  const bool is_placed = scene.camera && scene.camera->is_placed;
  Staging staging{camera && !is_placed ? *camera : choose_camera(request, scene)};
  check_model_options(request, scene, warnings);
  check_motion(request, scene, staging.camera, warnings);
  check_volume_options(request, scene, staging.camera, warnings);
  if (settings.slice.is_flat && settings.mode == RenderMode::Slice)
    settings.slice.normal = staging.camera.eye - staging.camera.target;
  if (settings.wants_ground && !settings.ground)
    settings.ground = ground_under(scene, ground_up(request, scene)).at_level(settings.ground_level);
  for (const auto& [flag, is_given] : {std::pair{"shadow-reach", request.render.has(&RenderSettings::shadow_reach)},
                                       {"ground-level", request.render.has(&RenderSettings::ground_level)}}) {
    if (is_given && !settings.ground)
      warnings.add(request.inputs.front(), "--{} changes nothing without --ground", flag);
  }
  if (settings.ground && !settings.shows_ground())
    warnings.add(request.inputs.front(), "--ground is left out, because this mode has no light to cast a shadow");
  // Scattered only once, a cloud is far darker than the path tracer's.
  const bool is_bare_march =
      settings.mode == RenderMode::March && !scene.has_lights() && scene.instances.empty() && !has_fire(scene);
  if (is_bare_march && !request.environment && !request.render.has(&RenderSettings::exposure) && settings.exposure == 0)
    settings.exposure = 1.3f;
  staging.environment = light_scene(request, scene, staging.camera, warnings);
  return staging;
}

Shot prepare_shot(const SceneRequest& request, Warnings& warnings, Continuity* continuity) {
  const Stopwatch stopwatch;
  Scene scene = load_inputs(request, warnings);
  const double reading_seconds = stopwatch.seconds();
  Shot shot = prepare_loaded_shot(request, scene, warnings, continuity);
  shot.load_seconds += reading_seconds;
  return shot;
}

Shot prepare_loaded_shot(const SceneRequest& request, Scene& scene, Warnings& warnings, Continuity* continuity) {
  const Stopwatch stopwatch;
  Continuity own;
  Continuity& kept = continuity != nullptr ? *continuity : own;
  scene.settings.ground = kept.ground;
  const Staging staging = stage_scene(request, scene, warnings, kept.camera);
  kept.editor.apply({.environment = staging.environment}, scene, request.inputs.front(), warnings);
  Shot shot{.camera = staging.camera, .settings = scene.settings, .is_animated = animation_seconds(scene.models) > 0};
  shot.load_seconds = stopwatch.seconds();
  const BuildGoal goal = build_goal(request, scene.settings);
  merge_if_worthwhile(scene, goal);
  kept.scene = shot.scene = std::make_shared<const FlatScene>(scene, warnings, FlatRequest{goal, kept.scene.get()});
  if (shot.settings.needs_objects()) shot.objects = list_objects(scene, shot.scene->medium_labels());
  shot.build_seconds = stopwatch.seconds() - shot.load_seconds;
  if (!kept.camera) kept.camera = shot.camera;
  kept.ground = shot.settings.ground;
  return shot;
}

}  // namespace sundog
