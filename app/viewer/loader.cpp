#include "app/viewer/loader.h"

#include <numeric>
#include <utility>

#include "app/viewer/navigation.h"
#include "session/build_goal.h"

namespace sundog {
namespace {

constexpr size_t max_measured_grids = 64;
constexpr int64_t max_timeline_frame = 1 << 20;

/// Where there are files for some frames, an animation has no others.
std::vector<int64_t> timeline_of(const LoadedScene& loaded) {
  const LoadOptions& load = loaded.document.load;
  const double seconds = animation_seconds(loaded.scene.models);
  std::vector<int64_t> frames = load.sequences->all_frames();
  if (!frames.empty() || seconds == 0) return frames;
  frames.resize(min(last_frame(seconds, load.model.frame_rate()), max_timeline_frame) + 1);
  std::iota(frames.begin(), frames.end(), 0);
  return frames;
}

void finish_loading(LoadedScene& loaded, StartingDevice& device, std::atomic<LoadStep>& step, Warnings& warnings) {
  step = LoadStep::Building;
  Scene edited = loaded.scene;
  loaded.editor.apply(loaded.document.edits, edited, loaded.document.inputs.front(), warnings);
  const auto flat =
      std::make_shared<const FlatScene>(edited, warnings, FlatRequest{build_goal(device.request(), edited.settings)});
  for (const Medium& medium : loaded.scene.media) {
    if (medium.grid && loaded.values.size() < max_measured_grids && !loaded.values.contains(medium.grid.get()))
      loaded.values[medium.grid.get()] = measure_grid(*medium.grid, false).sample;
  }
  loaded.frames = timeline_of(loaded);
  step = LoadStep::Uploading;
  loaded.on_device = std::make_shared<const DeviceScene>(flat, device.get());
  loaded.warnings = warnings.list();
}

/// The viewport's shape changes, and orbiting needs a pivot that is apart from the eye.
Camera navigable(Camera camera, double scene_size) {
  camera.window.reset();
  if (camera.eye == camera.target) camera.target = camera.eye + camera_basis(camera).forward * scene_size;
  return camera;
}

}  // namespace

std::shared_ptr<LoadedScene> open_scene(const SceneRequest& given, StartingDevice& device,
                                        std::atomic<LoadStep>& step) {
  step = LoadStep::Reading;
  auto loaded = std::make_shared<LoadedScene>();
  Warnings warnings;
  SceneRequest request = given;
  request.load.sequences = std::make_shared<Sequences>();
  const std::optional<Document> saved =
      given.inputs.size() == 1 ? read_saved_document(given.inputs[0], request.load) : std::nullopt;
  if (saved) {
    request.inputs = saved->inputs;
    request.load = saved->load;
    loaded->saved_as = given.inputs[0];
  }
  request.load.keeps_signs |= request.render.values().mode == RenderMode::Slice;
  Scene& scene = loaded->scene = load_inputs(request, warnings);
  if (const std::vector<int64_t> frames = request.load.sequences->all_frames();
      !request.load.frame && !frames.empty()) {
    request.load.frame = frames[frames.size() / 2];
    if (Warnings repeated; animation_seconds(scene.models) > 0) scene = load_inputs(request, repeated);
  }
  const std::optional<Camera> own_camera = scene.camera;
  if (saved) apply_saved_view(given.inputs[0], scene.camera.emplace(own_camera.value_or(Camera{})), scene.settings);
  if (saved && saved->up) {
    scene.up = *saved->up;
    scene.is_up_given = true;
  }
  // Models are framed tightly, and the panels take an unknown part of the window's width.
  if (!scene.models.empty() && !scene.camera) request.render.set("size", fmt::format("{0}x{0}", scene.settings.height));
  const Staging staging = stage_scene(request, scene, warnings);

  Document& document = loaded->document = {request.inputs, request.load, saved ? saved->edits : SceneEdits{},
                                           staging.camera, scene.settings};
  if (saved && !request.environment) {
    document.edits.environment.intensity *= request.environment_intensity;
    document.edits.environment.turn_degrees += request.environment_turn_degrees;
  } else {
    const EnvironmentEdit before = std::exchange(document.edits.environment, staging.environment);
    if (before.source == LightSource::Scene) {
      document.edits.environment.intensity *= before.intensity;
      document.edits.environment.turn_degrees += before.turn_degrees;
    }
  }
  RenderSettings& settings = document.settings;
  document.denoises = std::exchange(settings.denoises, false);
  // These are for files, and the viewer has no switch for them.
  settings.slice.is_flat = settings.is_transparent = false;
  settings.noise = 0;
  settings.passes.clear();
  document.load.model.camera.clear();  // the document has its own, and another scene of the file may lack this one
  const Boxd bounds = summarize(scene).bounds;
  loaded->size = bounds.empty() || !(length(bounds.size()) > 0) ? 1 : length(bounds.size());
  document.camera = navigable(document.camera, loaded->size);
  const std::optional<Vec3d> given_up = request.up() || !scene.is_up_given ? request.up() : scene.up;
  const Vec3d up = given_up                                       ? *given_up
                   : !scene.models.empty()                        ? scene.up
                   : own_camera                                   ? own_camera->up
                   : scene.orientation && scene.instances.empty() ? scene.orientation->up
                   : saved                                        ? scene.up
                                                                  : document.camera.up;
  // A tilted camera does not tilt the world.
  const int axis = largest_axis(abs(up));
  const Vec3d pole = given_up ? up : unit_vector(axis).as<double>() * std::copysign(1.0, up[axis]);
  loaded->axes = scene.orientation && pole == scene.orientation->up ? view_axes(pole, scene.orientation->front)
                                                                    : rotation_to(pole);
  document.up = loaded->axes.y;
  if (document.edits.environment.source == LightSource::Scene && document.edits.environment.turn_degrees == 0)
    document.edits.environment.axes = loaded->axes;
  loaded->cameras = {{"As opened", document.camera}};
  for (const auto& [name, camera] : scene.cameras) loaded->cameras.emplace_back(name, navigable(camera, loaded->size));
  finish_loading(*loaded, device, step, warnings);
  return loaded;
}

std::shared_ptr<LoadedScene> reload_scene(const Document& document, StartingDevice& device,
                                          std::atomic<LoadStep>& step) {
  step = LoadStep::Reading;
  auto loaded = std::make_shared<LoadedScene>();
  Warnings warnings;
  loaded->document = document;
  loaded->scene = load_inputs({.inputs = document.inputs, .load = document.load}, warnings);
  finish_loading(*loaded, device, step, warnings);
  return loaded;
}

}  // namespace sundog
