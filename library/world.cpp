// A world's instances.
#include <numeric>

#include "formats/registry.h"
#include "formats/scene_file/scene_file_parts.h"
#include "library/arguments.h"
#include "library/arrays.h"
#include "library/viewpoint.h"
#include "library/world_data.h"
#include "session/framing.h"

namespace sundog {
namespace {

std::shared_ptr<const SparseGrid> grid_of(VoxelSet voxels, Vec3i size, Vec3d spacing) {
  return std::make_shared<SparseGrid>(std::move(voxels), size, scaling(spacing) * translation(splat(0.5)), "density");
}

/// So that a saved scene, whose default differs, places the volumes as they are now.
void pin_volume_up(SceneRequest& request) {
  const auto is_volume = [](const std::string& input) { return is_of_kind(input, FormatKind::Volume); };
  if (!request.load.volume_up && std::ranges::any_of(request.inputs, is_volume))
    request.load.volume_up = default_volume_up(request.inputs, request.load, request.up().value_or(request.load.up));
}

/// What has a name or a label stays one object, since it has only one ID.
void describe_content(Scene& content, std::optional<Scene>& undescribed, ObjectOptions& options,
                      const std::string& name, Warnings& warnings) {
  if (!undescribed) undescribed = Scene{.instances = content.instances, .media = content.media};
  content.instances = undescribed->instances;
  for (size_t i = 0; i < content.media.size(); ++i) content.media[i].tag = undescribed->media[i].tag;
  if (!options.ids && !(options.name + options.class_label).empty()) options.ids = IdLevel::File;
  describe_objects(content, Mark(), options, name, warnings);
}

}  // namespace

bool is_session_option(const Property& property) {
  return property.name == "device" || property.name == "bvh" || property.name == "threads";
}

Scene World::Data::assemble(EnvironmentEdit* lighting) {
  Scene whole = scene.assemble();
  whole.camera = staging.camera;
  whole.up = staging.up;
  whole.settings = staging.settings;
  whole.hints = staging.hints;
  whole.orientation = staging.orientation;
  // A shop picture is framed afresh, without a model's camera and the shape of its image.
  if (request.render.values().look == Look::Product && whole.hints.is_fov_vertical && loaded == InstanceId{}) {
    whole.camera.reset();
    whole.settings.width = RenderSettings().width;
    whole.settings.height = RenderSettings().height;
  }
  apply_settings(request.render, whole.settings);
  const EnvironmentEdit edit = light_scene(request, whole, whole.camera.value_or(Camera{}), warnings);
  environments.apply({.environment = edit}, whole, "", warnings);
  if (lighting != nullptr) *lighting = edit;
  return whole;
}

Camera World::Data::framed_camera(const SceneRequest& flags, Scene whole, const RenderSettings& settings) const {
  if (loaded != InstanceId{} && flags.camera.empty() && !flags.size() && whole.camera) return *whole.camera;
  resize_camera(flags, whole);
  whole.settings = settings;
  return on_arguments([&] { return choose_camera(flags, whole); });
}

EnvironmentEdit seen_from(const Camera& camera, EnvironmentEdit lighting) {
  using enum LightSource;
  if (lighting.source == Softbox || lighting.source == Tent || lighting.source == Studio)
    lighting.axes = view_axes(lighting.axes.y, camera.eye - camera.target);
  return lighting;
}

void World::Data::restage() {
  staging = loaded_staging;
  for (const auto& [key, origin] : origins) {
    if (!origin.surroundings) continue;
    Scene own = *origin.surroundings;
    const bool is_first = key == origins.begin()->first;
    staging.hints = is_first ? own.hints : staging.hints & own.hints;
    if (own.camera) {
      staging.camera = own.camera;
      staging.up = own.up;
    }
    if (changed_rows(staging.settings).empty()) staging.settings = own.settings;
    for (const Setting& row : changed_rows(own.settings)) {
      if (row.value.set && row.name != "filter") set_setting(staging.settings, row.name, row.value.text());
    }
  }
}

InstanceId World::Data::add(Scene content, const Transform& pose, Origin origin) {
  const Key key = on_arguments([&] { return scene.add_instance(std::move(content), pose); });
  scene.set_drift(key, origin.options.object.drift);
  origins[key] = std::move(origin);
  return {key};
}

InstanceId World::Data::add_file(const std::string& input, const Pose& pose, const Properties& options, Scene* whole) {
  const Transform transform = transform_of(pose);
  SceneRequest asked{.inputs = {input}};
  if (whole == nullptr) asked.load.model.camera = "none";  // or a camera in a closed room would be given a lamp
  set_properties(settings_of(asked.load), options);
  pin_volume_up(asked);
  for (const auto& [key, earlier] : origins) {
    for (const Medium& medium :
         is_of_kind(input, FormatKind::Volume) ? std::span(scene.content(key).media) : std::span<const Medium>()) {
      if (medium.scan)
        asked.load.scan_space =
            asked.load.scan_space.completed_by(earlier.options.scan_space).completed_by(medium.scan->space);
    }
  }
  Origin origin{asked.inputs, stem_of(input), asked.load};
  ObjectOptions& object = asked.load.object;
  object.name = object.class_label = "";
  object.drift = {};
  Scene content = load_inputs(asked, warnings);
  describe_content(content, origin.undescribed, origin.options.object, origin.name, warnings);
  const Scene around{.environment = content.environment,
                     .camera = content.camera,
                     .up = content.up,
                     .settings = content.settings,
                     .hints = content.hints};
  const InstanceId instance = add(std::move(content), transform, std::move(origin));
  if (whole != nullptr) with_moved_view(*whole, transform, [&] { *whole = around; });
  if (whole == nullptr && around.environment)
    warnings.add(input, "its environment light is left out; World::load() and set_environment() give a world one");
  return instance;
}

World::World() : data_(std::make_shared<Data>()) {}
World::World(World&& other) noexcept = default;
World& World::operator=(World&& other) noexcept = default;
World::~World() = default;

World World::load(const std::vector<std::string>& inputs, const Properties& options) {
  if (inputs.empty()) refuse("inputs: a scene needs at least one");
  for (const Property& option : options) {
    if (is_session_option(option)) refuse("{}: this is an option of the session", option.name);
    if (option.name == "time") refuse("time: a render is ended early by its on_progress");
  }
  World world;
  Data& data = *world.data_;
  SceneRequest request{.inputs = inputs};
  set_properties(settings_of(request), options);
  on_arguments([&] { check_camera_flags(request.camera); });
  pin_volume_up(request);
  const LoadOptions given = request.load;
  request.load.object.drift = {};
  Scene scene = load_inputs(request, data.warnings);
  const Staging staging = stage_scene(request, scene, data.warnings);
  data.environments.apply({.environment = data.loaded_light = staging.environment}, scene, inputs.front(),
                          data.warnings);
  scene.settings.lights.clear();  // they are among its shapes now
  data.request = {.inputs = inputs, .camera = request.camera.only({"up"})};
  data.staging = data.loaded_staging = {.camera = staging.camera,
                                        .up = scene.up,
                                        .settings = scene.settings,
                                        .hints = scene.hints,
                                        .orientation = scene.orientation};
  data.scene.environment = scene.environment;
  data.loaded = data.add(std::move(scene), {}, {inputs, stem_of(inputs.front()), given});
  return world;
}

InstanceId World::loaded() const { return data_->loaded; }

Viewpoint World::viewpoint() const {
  const std::optional<Camera>& own = data_->staging.camera;
  return viewpoint_of(own && (own->is_placed || data_->loaded != InstanceId{}) ? *own
                                                                               : choose_camera({}, data_->assemble()));
}

std::vector<std::string> World::warnings() const { return data_->warnings.list(); }
void World::clear_warnings() { data_->warnings.clear(); }

MeshId World::add_mesh(const MeshArrays& arrays) {
  return {data_->scene.add_mesh(std::make_shared<Mesh>(on_arguments([&] { return mesh_from(arrays); })),
                                arrays.is_dynamic)};
}

void World::set_positions(MeshId mesh, const ArrayView& positions, const ArrayView& normals) {
  on_arguments([&] {
    data_->scene.set_mesh(mesh.key,
                          std::make_shared<Mesh>(with_positions(data_->scene.mesh(mesh.key), positions, normals)));
  });
}

ArrayView World::positions(MeshId mesh) const {
  const Mesh& own = on_arguments([&]() -> const Mesh& { return data_->scene.mesh(mesh.key); });
  std::vector<double> values(3 * own.positions.size());
  for (uint32_t i = 0; i < values.size(); ++i) values[i] = own.position(i / 3)[static_cast<int>(i % 3)];
  return array_of(std::move(values), {-1, 3});
}

InstanceId World::add_instance(MeshId mesh, MaterialId material, const Pose& pose) {
  const Data::Key key = on_arguments([&] {
    const Material fallback = default_material(!data_->scene.mesh(mesh.key).colors.empty());
    return data_->scene.add_instance(mesh.key, material.key, fallback, transform_of(pose));
  });
  data_->origins[key] = {.name = "mesh", .mesh = mesh.key, .material = material.key};
  set_options({key}, {});
  return {key};
}

InstanceId World::add_file(const std::string& input, const Pose& pose, const Properties& options) {
  return data_->add_file(input, pose, options, nullptr);
}

InstanceId World::add_input(const std::string& input, const Pose& pose, const Properties& options) {
  Scene own;
  const InstanceId instance = data_->add_file(input, pose, options, &own);
  // Media are numbered anew in the world.
  if (own.camera && data_->origins.size() > 1 && std::exchange(own.camera->medium, no_index) != no_index)
    data_->warnings.add(input, "its camera's medium is left out, since it is not the first input");
  if (own.environment) {
    data_->environment.reset();
    data_->scene.environment = own.environment;
  }
  data_->origins.at(instance.key).surroundings = std::move(own);
  data_->restage();
  return instance;
}

InstanceId World::add_volume(const ArrayView& density, const Properties& properties, const Pose& pose) {
  Medium medium{.is_free = true, .tag = tag_named("volume")};
  Vec3d spacing = splat(1.0);
  Description().with(properties).read([&](const JsonNode& node) {
    if (const auto given = node.find("spacing")) spacing = given->triple(1e-12, 1e6);
    read_medium(node, medium.properties);
  });
  auto [voxels, size] = on_arguments([&] { return voxels_from(density); });
  medium.grid = grid_of(voxels, size, spacing);
  return data_->add({.media = {std::move(medium)}}, transform_of(pose),
                    {.name = "volume",
                     .volume = std::make_shared<Data::DenseVolume>(Data::DenseVolume{std::move(voxels), size, spacing}),
                     .has_medium_edits = true});
}

void World::set_density(InstanceId instance, const ArrayView& density) {
  on_arguments([&] {
    Data::Origin& origin = entry_of(data_->origins, instance.key, "instance");
    if (!origin.volume) fail("instance: it is not from add_volume()");
    auto [voxels, size] = voxels_from(density);
    Scene content = data_->scene.content(instance.key);
    content.media.front().grid = grid_of(voxels, size, origin.volume->spacing);
    data_->scene.set_content(instance.key, std::move(content));
    origin.volume =
        std::make_shared<Data::DenseVolume>(Data::DenseVolume{std::move(voxels), size, origin.volume->spacing});
  });
}

void World::set_options(InstanceId instance, const Properties& options) {
  on_arguments([&] {
    Data::Origin& origin = entry_of(data_->origins, instance.key, "instance");
    const auto set = [&](LoadOptions& load) {
      SettingTable table = settings_of(load);
      std::erase_if(table, [](const Setting& row) {
        constexpr std::string_view of_objects[] = {"name",       "label",    "visible",         "casts-shadow",
                                                   "is-holdout", "velocity", "angular-velocity"};
        return row.heading != heading::volumes && row.heading != heading::fire &&
               std::ranges::count(of_objects, row.name) == 0;
      });
      set_properties(table, options);
    };
    LoadOptions changed;
    set(changed);
    Scene content = data_->scene.content(instance.key);
    const VolumeEdit edit{changed.style, changed.density_scale};
    if ((edit.style.is_given() || edit.density_scale) && std::ranges::none_of(content.media, &Medium::is_free))
      fail("{}: this is for a volume", options.front().name);
    for (Medium& medium : content.media) {
      if (medium.grid) edit.apply(medium);
    }
    set(origin.options);
    describe_content(content, origin.undescribed, origin.options.object, origin.name, data_->warnings);
    data_->scene.set_content(instance.key, std::move(content));
    data_->scene.set_drift(instance.key, origin.options.object.drift);
  });
}

Pose World::pose(InstanceId instance) const {
  return on_arguments([&] { return pose_of(data_->scene.pose(instance.key)); });
}

void World::set_pose(InstanceId instance, const Pose& pose) {
  on_arguments([&] { data_->scene.set_pose(instance.key, transform_of(pose)); });
}

void World::edit_medium(InstanceId instance, const Properties& properties) {
  Scene content = on_arguments([&] { return data_->scene.content(instance.key); });
  if (content.media.empty()) refuse("instance: it has no medium");
  Description().with(properties).read([&](const JsonNode& node) {
    for (Medium& medium : content.media) read_medium(node, medium.properties);
  });
  data_->scene.set_content(instance.key, std::move(content));
  data_->origins.at(instance.key).has_medium_edits = true;
}

std::vector<uint32_t> World::object_ids(InstanceId instance) const {
  const auto [first, count] = on_arguments([&] { return data_->scene.object_ids(instance.key); });
  std::vector<uint32_t> ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

void World::remove(InstanceId instance) {
  on_arguments([&] { data_->scene.remove_instance(instance.key); });
  const std::optional<Scene> around = std::move(data_->origins.extract(instance.key).mapped().surroundings);
  if (around && around->environment && !data_->environment && data_->scene.environment &&
      data_->scene.environment->map == around->environment->map)
    data_->scene.environment.reset();
  if (instance == data_->loaded && data_->loaded_staging.camera) data_->loaded_staging.camera->medium = no_index;
  if (around || instance == data_->loaded) data_->restage();
}

void World::remove(MeshId mesh) {
  on_arguments([&] { data_->scene.remove_mesh(mesh.key); });
}

}  // namespace sundog
