#include "app/viewer/loader.h"

#include <numeric>
#include <utility>

#include "app/viewer/navigation.h"
#include "core/read_log.h"
#include "scene/lamps.h"
#include "session/build_goal.h"
#include "session/framing.h"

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
  const int64_t first = last_frame(animation_start(loaded.scene.models), load.model.frame_rate());
  frames.resize(min(last_frame(seconds, load.model.frame_rate()) - first, max_timeline_frame) + 1);
  std::iota(frames.begin(), frames.end(), first);
  return frames;
}

void enter(LoadProgress::Step step, LoadProgress& progress) {
  if (progress.is_cancelled) fail("the load was cancelled");
  progress.step = step;
}

/// The lights of --light become lamps that can be moved.
void make_studio_lights_editable(Scene& scene, SceneEdits& edits) {
  const size_t count = std::exchange(scene.settings.lights, {}).size();
  for (size_t i = 0; i < count; ++i) {
    const Instance& instance = scene.instances[scene.instances.size() - count + i];
    const Shape& shape = scene.objects[instance.object].shapes.front();
    std::string name = "studio light";
    for (int number = 2; edits.parts.contains(name); ++number) name = fmt::format("studio light {}", number);
    edits.additions.push_back({name, Addition::Kind::Area});
    edits.parts[name] = {
        .placement =
            Placement{{}, instance.to_world.origin, euler_degrees(instance.to_world), splat(shape.to_object.x.x)},
        .emission = Glow::of(shape.appearance.emission.radiance.value)};
  }
  scene.instances.resize(scene.instances.size() - count);
  scene.objects.resize(scene.objects.size() - count);
  scene.materials.resize(scene.materials.size() - count);
}

/// Earlier releases saved numbers, which a change to an input would point at something else.
void name_targets(const Assembly& assembly, SceneEdits& edits) {
  const auto rename = [](auto& map, uint32_t index, const std::string& name) {
    auto entry = map.extract(index);
    if (entry) map.emplace(name, std::move(entry.mapped()));
  };
  for (const Part& part : assembly.parts.all()) {
    if (part.kind == Part::Kind::Volume) rename(edits.volumes, part.index, part.name);
    if (const Shape* const shape = only_shape(assembly.scene, part))
      rename(edits.materials, shape->appearance.material, part.name);
  }
}

void assemble(LoadedScene& loaded, LoadProgress& progress, Warnings& warnings) {
  enter(LoadProgress::Step::Building, progress);
  loaded.assembly =
      std::make_shared<const Assembly>(loaded.scene, loaded.document.edits, loaded.document.inputs.front(), warnings);
}

void finish_loading(LoadedScene& loaded, StartingDevice& device, LoadProgress& progress, Warnings& warnings) {
  const Scene edited = loaded.edited(*loaded.assembly, loaded.document, warnings);
  const auto flat =
      std::make_shared<const FlatScene>(edited, warnings, FlatRequest{build_goal(device.request(), edited.settings)});
  for (const Medium& medium : loaded.scene.media) {
    if (medium.grid && loaded.values.size() < max_measured_grids && !loaded.values.contains(medium.grid.get()))
      loaded.values[medium.grid.get()] = measure_grid(*medium.grid, false).sample;
  }
  loaded.frames = timeline_of(loaded);
  enter(LoadProgress::Step::Uploading, progress);
  loaded.on_device = std::make_shared<const DeviceScene>(flat, device.get());
  loaded.warnings = warnings.list();
}

}  // namespace

Scene LoadedScene::edited(const Assembly& assembled, const Document& wanted, Warnings& notes) {
  Scene whole = assembled.scene;
  whole.settings.shutter = document.settings.shutter;
  editor.apply(wanted.edits, assembled.parts, whole, wanted.inputs.front(), notes);
  ground.reset();
  if (wanted.settings.wants_ground)
    ground = ground_under(whole, wanted.world_up()).at_level(wanted.settings.ground_level);
  return whole;
}

Camera navigable(Camera camera, double scene_size) {
  camera.window.reset();
  camera.spare_width = 0;
  if (camera.eye == camera.target) camera.target = camera.eye + camera_basis(camera).forward * scene_size;
  return camera;
}

std::shared_ptr<LoadedScene> open_scene(const SceneRequest& given, SavedScenes saved_scenes, StartingDevice& device,
                                        LoadProgress& progress) {
  const ReadLog cancellable(progress.is_cancelled);
  auto loaded = std::make_shared<LoadedScene>();
  Warnings warnings;
  SceneRequest request = given;
  request.load.sequences = std::make_shared<Sequences>();
  const std::optional<Document> saved = given.inputs.size() == 1 && saved_scenes == SavedScenes::Reopened
                                            ? read_saved_document(given.inputs[0], request.load)
                                            : std::nullopt;
  if (saved) {
    request.inputs = saved->inputs;
    request.load = saved->load;
    loaded->saved_as = given.inputs[0];
  }
  // Each object that a file names can then be arranged by itself.
  if (ObjectOptions& object = request.load.object; !saved && !object.ids && (object.name + object.class_label).empty())
    object.ids = IdLevel::Part;
  request.load.keeps_signs |= request.render.values().mode == RenderMode::Slice;
  Scene& scene = loaded->scene = load_inputs(request, warnings);
  if (const std::vector<int64_t> frames = request.load.sequences->all_frames();
      !request.load.frame && !frames.empty()) {
    const bool is_in_one_file = request.load.sequences->has_any_in_one_file();
    request.load.frame = frames[is_in_one_file ? 0 : frames.size() / 2];
    if (Warnings repeated; is_in_one_file || animation_seconds(scene.models) > 0)
      scene = load_inputs(request, repeated);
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
  make_studio_lights_editable(scene, document.edits);
  RenderSettings& settings = document.settings;
  settings.lights.clear();
  settings.ground.reset();
  document.denoises = std::exchange(settings.denoises, false);
  // These are for files, and the viewer has no switch for them.
  settings.slice.is_flat = settings.is_transparent = false;
  settings.noise = 0;
  settings.passes.clear();
  settings.light_groups.clear();
  document.load.model.camera.clear();  // the document has its own, and another scene of the file may lack this one
  const Boxd bounds = summarize(scene).bounds;
  loaded->size = bounds.empty() || !(length(bounds.size()) > 0) ? 1 : length(bounds.size());
  document.camera = navigable(document.camera, loaded->size);
  const std::optional<Vec3d> given_up = request.up() || !scene.is_up_given ? request.up() : scene.up;
  const Vec3d up = given_up                                      ? *given_up
                   : !scene.models.empty() && !scene.orientation ? scene.up
                   : own_camera                                  ? own_camera->up
                   : scene.orientation                           ? scene.orientation->up
                   : saved                                       ? scene.up
                                                                 : document.camera.up;
  // A tilted camera does not tilt the world.
  const int axis = largest_axis(abs(up));
  const Vec3d pole = given_up ? up : unit_vector(axis).as<double>() * std::copysign(1.0, up[axis]);
  loaded->axes = scene.orientation && pole == scene.orientation->up ? view_axes(pole, scene.orientation->front)
                                                                    : rotation_to(pole);
  document.up = loaded->axes.y;
  // What is here stays where it is when files are added, and in a saved scene.
  if (!document.load.volume_up) {
    document.load.volume_up =
        scene.grids.empty() ? up_axis_along(pole)
                            : default_volume_up(request.inputs, request.load, request.up().value_or(request.load.up));
  }
  if (document.edits.environment.source == LightSource::Scene && document.edits.environment.turn_degrees == 0)
    document.edits.environment.axes = loaded->axes;
  loaded->first_camera = document.camera;
  for (const auto& [name, camera] : scene.cameras) {
    const bool is_in_use = saved ? name == saved->followed_camera
                                 : camera.eye == document.camera.eye && camera.target == document.camera.target &&
                                       animation_seconds(scene.models) > 0;
    if (is_in_use && request.camera.empty() && follow_camera(scene, name, document.camera))
      document.followed_camera = name;
  }
  assemble(*loaded, progress, warnings);
  name_targets(*loaded->assembly, document.edits);
  loaded->assembly->pin_ground(document);
  finish_loading(*loaded, device, progress, warnings);
  return loaded;
}

std::shared_ptr<LoadedScene> reload_scene(const Document& document, StartingDevice& device, LoadProgress& progress) {
  const ReadLog cancellable(progress.is_cancelled);
  auto loaded = std::make_shared<LoadedScene>();
  Warnings warnings;
  loaded->document = document;
  SceneRequest request{.inputs = document.inputs, .load = document.load};
  request.load.prepare_for(document.settings);
  loaded->scene = load_inputs(request, warnings);
  assemble(*loaded, progress, warnings);
  finish_loading(*loaded, device, progress, warnings);
  return loaded;
}

}  // namespace sundog
