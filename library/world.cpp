#include <numeric>

#include "formats/image/image_file.h"
#include "formats/scene_file/scene_file_parts.h"
#include "library/arrays.h"
#include "library/viewpoint.h"
#include "library/world_data.h"
#include "session/framing.h"

namespace sundog {
namespace {

Transform transform_of(const Pose& m) {
  if (!(m[12] == 0 && m[13] == 0 && m[14] == 0 && m[15] == 1))
    fail("pose: the last row must be 0, 0, 0, 1; the matrix is given row by row");
  return {{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
}

EditableScene::Look read_look(const Description& description, const std::shared_ptr<Sequences>& files,
                              Warnings& warnings) {
  EditableScene::Look look;
  LoadOptions options{.sequences = files};
  options.read_bitmap = [&](const Path& path) {
    const Bitmap* const given = description.find_image(path);
    return given != nullptr ? *given : read_bitmap(path);
  };
  ImportContext context(look.resources, options, warnings);
  description.read([&](const JsonNode& node) { look.appearance = read_material(node, "", context); });
  context.finish();
  return look;
}

Scene read_lights(const Description& description) {
  Scene lights;
  description.read([&](const JsonNode& node) { read_light(node, lights); });
  return lights;
}

}  // namespace

bool is_session_option(const Property& property) {
  return property.name == "device" || property.name == "bvh" || property.name == "threads";
}

Scene World::Data::assemble() {
  Scene whole = scene.assemble();
  whole.camera = staging.camera;
  whole.up = staging.up;
  whole.settings = staging.settings;
  whole.hints = staging.hints;
  whole.orientation = staging.orientation;
  if (whole.needs_environment())
    environments.apply({.environment = choose_environment(request, whole, whole.camera.value_or(Camera{}))}, whole, "",
                       warnings);
  return whole;
}

World::World() : data_(std::make_shared<Data>()) {}
World::World(World&& other) noexcept = default;
World& World::operator=(World&& other) noexcept = default;
World::~World() = default;

World World::load(const std::vector<std::string>& inputs, const Properties& options) {
  if (inputs.empty()) fail("inputs: a scene needs at least one");
  for (const Property& option : options) {
    if (is_session_option(option)) fail("{}: this is an option of the session", option.name);
    if (option.name == "time") fail("time: a render is ended early by its on_progress");
  }
  World world;
  Data& data = *world.data_;
  data.request.inputs = inputs;
  set_properties(settings_of(data.request), options);
  Scene scene = load_inputs(data.request, data.warnings);
  const Staging staging = stage_scene(data.request, scene, data.warnings);
  data.environments.apply({.environment = staging.environment}, scene, inputs.front(), data.warnings);
  data.staging = {.camera = staging.camera,
                  .up = scene.up,
                  .settings = scene.settings,
                  .hints = scene.hints,
                  .orientation = scene.orientation};
  data.scene.environment = scene.environment;
  data.loaded = {data.scene.add_instance(std::move(scene), {})};
  return world;
}

InstanceId World::loaded() const { return data_->loaded; }

Viewpoint World::viewpoint() const {
  const std::optional<Camera>& own = data_->staging.camera;
  return viewpoint_of(own ? *own : choose_camera({}, data_->assemble()));
}

std::vector<std::string> World::warnings() const { return data_->warnings.list(); }
void World::clear_warnings() { data_->warnings.clear(); }

MeshId World::add_mesh(const MeshArrays& arrays) {
  return {data_->scene.add_mesh(std::make_shared<Mesh>(mesh_from(arrays)), arrays.is_dynamic)};
}

void World::set_positions(MeshId mesh, const ArrayView& positions, const ArrayView& normals) {
  data_->scene.set_mesh(mesh.key,
                        std::make_shared<Mesh>(with_positions(data_->scene.mesh(mesh.key), positions, normals)));
}

MaterialId World::add_material(const Properties& properties) {
  Data::OwnMaterial own{Description().with(properties)};
  const EditableScene::Key key = data_->scene.add_material(read_look(own.description, own.files, data_->warnings));
  data_->materials[key] = std::move(own);
  return {key};
}

void World::set_material(MaterialId material, const Properties& properties) {
  Data::OwnMaterial own = entry_of(data_->materials, material.key, "material");
  own.description = own.description.with(properties);
  const auto names_image = [](const Property& property) {
    return std::holds_alternative<std::string>(property.value) || std::holds_alternative<ArrayView>(property.value);
  };
  if (std::ranges::any_of(properties, names_image))
    own.files = std::make_shared<Sequences>();  // a file may have changed
  data_->scene.set_material(material.key, read_look(own.description, own.files, data_->warnings));
  data_->materials[material.key] = std::move(own);
}

InstanceId World::add_instance(MeshId mesh, MaterialId material, const Pose& pose) {
  const Material fallback = default_material(!data_->scene.mesh(mesh.key).colors.empty());
  return {data_->scene.add_instance(mesh.key, material.key, fallback, transform_of(pose))};
}

InstanceId World::add_file(const std::string& input, const Pose& pose, const Properties& options) {
  const Transform transform = transform_of(pose);
  SceneRequest request{.inputs = {input}};
  request.load.model.camera = "none";  // or a camera in a closed room would be given a lamp
  set_properties(settings_of(request.load), options);
  Scene content = load_inputs(request, data_->warnings);
  const bool has_environment = content.environment.has_value();
  const InstanceId instance{data_->scene.add_instance(std::move(content), transform)};
  if (has_environment)
    data_->warnings.add(input,
                        "its environment light is left out; World::load() and set_environment() give a world one");
  return instance;
}

InstanceId World::add_volume(const ArrayView& density, const Properties& properties, const Pose& pose) {
  Medium medium{.is_free = true};
  Vec3d spacing = splat(1.0);
  Description().with(properties).read([&](const JsonNode& node) {
    if (const auto given = node.find("spacing")) spacing = given->triple(1e-12, 1e6);
    read_medium(node, medium.properties);
  });
  auto [voxels, size] = voxels_from(density);
  medium.grid =
      std::make_shared<SparseGrid>(std::move(voxels), size, scaling(spacing) * translation(splat(0.5)), "density");
  return {data_->scene.add_instance({.media = {std::move(medium)}}, transform_of(pose))};
}

Pose World::pose(InstanceId instance) const {
  const auto& [x, y, z, origin] = data_->scene.pose(instance.key);
  return {x.x, y.x, z.x, origin.x, x.y, y.y, z.y, origin.y, x.z, y.z, z.z, origin.z, 0, 0, 0, 1};
}

void World::set_pose(InstanceId instance, const Pose& pose) { data_->scene.set_pose(instance.key, transform_of(pose)); }

void World::set_material(InstanceId instance, MaterialId material) {
  if (data_->scene.content(instance.key).objects.empty()) fail("instance: it has no shapes to give a material");
  data_->scene.dress(instance.key, material.key);
}

size_t World::material_count(InstanceId instance) const { return data_->scene.content(instance.key).materials.size(); }

void World::edit_material(InstanceId instance, size_t index, const Properties& properties) {
  if (data_->scene.is_dressed(instance.key))
    fail("instance: it has a material from add_material(), which set_material() changes");
  Scene content = data_->scene.content(instance.key);
  if (index >= content.materials.size())
    fail("index: there is no material {}; the instance has {}", index, content.materials.size());
  Material& material = content.materials[index];
  Description().with(properties).read([&](const JsonNode& node) {
    material = read_material_edit(node).applied_to(material);
  });
  data_->scene.set_content(instance.key, std::move(content));
}

void World::edit_medium(InstanceId instance, const Properties& properties) {
  Scene content = data_->scene.content(instance.key);
  if (content.media.empty()) fail("instance: it has no medium");
  Description().with(properties).read([&](const JsonNode& node) {
    for (Medium& medium : content.media) read_medium(node, medium.properties);
  });
  data_->scene.set_content(instance.key, std::move(content));
}

std::vector<uint32_t> World::object_ids(InstanceId instance) const {
  const auto [first, count] = data_->scene.object_ids(instance.key);
  std::vector<uint32_t> ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

LightId World::add_light(const Properties& properties) {
  Description description = Description().with(properties);
  const EditableScene::Key key = data_->scene.add_lights(read_lights(description));
  data_->lights[key] = std::move(description);
  return {key};
}

void World::set_light(LightId light, const Properties& properties) {
  Description description = entry_of(data_->lights, light.key, "light").with(properties);
  data_->scene.set_lights(light.key, read_lights(description));
  data_->lights[light.key] = std::move(description);
}

void World::set_environment(const Properties& properties) {
  const Description description = Description().with(properties);
  Environment environment;
  description.read([&](const JsonNode& node) {
    const EnvironmentEdit source = read_environment_source(node, "");
    const Bitmap* const given = description.find_image(source.file);
    environment = given != nullptr ? environment_from_image(to_linear(*given), "file", data_->warnings)
                                   : SceneEditor(environment_from_file).source_of(source, data_->warnings);
    adjust_environment(node, data_->staging.up, environment);
  });
  data_->scene.environment = std::move(environment);
}

void World::remove(InstanceId instance) {
  data_->scene.remove_instance(instance.key);
  if (instance == data_->loaded && data_->staging.camera) data_->staging.camera->medium = no_index;
}

void World::remove(LightId light) {
  data_->scene.remove_lights(light.key);
  data_->lights.erase(light.key);
}

void World::remove(MeshId mesh) { data_->scene.remove_mesh(mesh.key); }

void World::remove(MaterialId material) {
  data_->scene.remove_material(material.key);
  data_->materials.erase(material.key);
}

}  // namespace sundog
