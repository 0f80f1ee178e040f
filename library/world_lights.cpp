// A world's lights and its environment.
#include "formats/image/image_file.h"
#include "formats/scene_file/scene_file_parts.h"
#include "library/arguments.h"
#include "library/world_data.h"

namespace sundog {
namespace {

Scene read_lights(const Description& description, Vec3d up) {
  Scene lights;
  description.read([&](const JsonNode& node) { read_light(node, lights, up); });
  return lights;
}

}  // namespace

/// An area light is an instance, so that moving it leaves the still part alone.
void World::Data::place_light(Key light, OwnLight own, Scene content) {
  if (content.instances.empty()) {
    if (own.instance != EditableScene::no_key)
      scene.remove_instance(std::exchange(own.instance, EditableScene::no_key));
    scene.set_lights(light, std::move(content));
  } else {
    const Transform pose = std::exchange(content.instances.front().to_world, {});
    if (own.instance == EditableScene::no_key) own.instance = scene.add_instance(content, pose);
    scene.set_pose(own.instance, pose);
    scene.set_content(own.instance, std::move(content));
    scene.set_lights(light, {});
  }
  lights[light] = std::move(own);
}

LightId World::add_light(const Properties& properties) {
  const Description description = Description().with(properties);
  Scene content = read_lights(description, data_->staging.up);
  const Data::Key key = data_->scene.add_lights({});
  try {
    on_arguments([&] { data_->place_light(key, {description}, std::move(content)); });
  } catch (...) {
    data_->scene.remove_lights(key);
    throw;
  }
  return {key};
}

void World::set_light(LightId light, const Properties& properties) {
  on_arguments([&] {
    Data::OwnLight own = entry_of(data_->lights, light.key, "light");
    own.description = own.description.with(properties);
    data_->place_light(light.key, own, read_lights(own.description, data_->staging.up));
  });
}

void World::remove(LightId light) {
  on_arguments([&] { data_->place_light(light.key, entry_of(data_->lights, light.key, "light"), {}); });
  data_->scene.remove_lights(light.key);
  data_->lights.erase(light.key);
}

void World::Data::use_environment(const Description& description, const Environment* source) {
  EnvironmentEdit named;
  description.read([&](const JsonNode& node) {
    named = read_environment_source(node, "");
    read_environment_change(node);
  });
  const Bitmap* const given = description.find_image(named.file);
  OwnEnvironment own{description, source != nullptr  ? *source
                                  : given != nullptr ? environment_from_image(to_linear(*given), "file", warnings)
                                                     : SceneEditor(environment_from_file).source_of(named, warnings)};
  Environment adjusted = own.source;
  description.read([&](const JsonNode& node) {
    read_environment_source(node, "");
    adjust_environment(node, staging.up, adjusted);
  });
  scene.environment = std::move(adjusted);
  environment = std::move(own);
}

void World::set_environment(const Properties& properties) {
  data_->use_environment(Description().with(properties), nullptr);
}

void World::edit_environment(const Properties& properties) {
  const std::optional<Data::OwnEnvironment>& own = data_->environment;
  if (!own) refuse("environment: there is none from set_environment() to change");
  const bool keeps_source = std::ranges::all_of(properties, [](const Property& property) {
    return property.name == "rotate" || property.name == "intensity" || property.name == "color";
  });
  data_->use_environment(own->description.with(properties), keeps_source ? &own->source : nullptr);
}

void World::remove_environment() {
  data_->environment.reset();
  data_->scene.environment.reset();
  data_->loaded_light = {};
}

void World::set_lighting(const Properties& options) {
  SceneRequest request{.inputs = data_->request.inputs, .camera = data_->request.camera};
  SettingTable table = settings_of(request);
  std::erase_if(table, [](const Setting& row) {
    return !row.name.starts_with("env") && row.name != "look" && row.name != "light";
  });
  set_properties(table, options);
  if (const Path* file = request.environment_file())
    data_->environments.source_of({.source = LightSource::File, .file = *file}, data_->warnings);
  data_->request = std::move(request);
}

}  // namespace sundog
