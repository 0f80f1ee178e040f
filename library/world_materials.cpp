// A world's materials, and those of its files.
#include "formats/image/image_file.h"
#include "formats/scene_file/scene_file_parts.h"
#include "library/arguments.h"
#include "library/world_data.h"

namespace sundog {
namespace {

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

}  // namespace

MaterialId World::add_material(const Properties& properties) {
  Data::OwnMaterial own{Description().with(properties)};
  const EditableScene::Key key = data_->scene.add_material(read_look(own.description, own.files, data_->warnings));
  data_->materials[key] = std::move(own);
  return {key};
}

void World::set_material(MaterialId material, const Properties& properties) {
  Data::OwnMaterial own = on_arguments([&] { return entry_of(data_->materials, material.key, "material"); });
  own.description = own.description.with(properties);
  const auto names_image = [](const Property& property) {
    return std::holds_alternative<std::string>(property.value) || std::holds_alternative<ArrayView>(property.value);
  };
  if (std::ranges::any_of(properties, names_image))
    own.files = std::make_shared<Sequences>();  // a file may have changed
  data_->scene.set_material(material.key, read_look(own.description, own.files, data_->warnings));
  data_->materials[material.key] = std::move(own);
}

void World::set_material(InstanceId instance, MaterialId material) {
  on_arguments([&] {
    if (data_->scene.content(instance.key).objects.empty()) fail("instance: it has no shapes to give a material");
    data_->scene.dress(instance.key, material.key);
  });
  data_->origins.at(instance.key).material = material.key;
}

size_t World::material_count(InstanceId instance) const {
  return on_arguments([&] { return data_->scene.content(instance.key).materials.size(); });
}

void World::edit_material(InstanceId instance, size_t index, const Properties& properties) {
  if (index >= material_count(instance))
    refuse("index: there is no material {}; the instance has {}", index, material_count(instance));
  if (data_->scene.is_dressed(instance.key))
    refuse("instance: it has a material from add_material(), which set_material() changes");
  Scene content = data_->scene.content(instance.key);
  Material& material = content.materials[index];
  const Description edit = Description().with(properties);
  edit.read([&](const JsonNode& node) { material = read_material_edit(node).applied_to(material); });
  data_->scene.set_content(instance.key, std::move(content));
  data_->origins.at(instance.key)
      .material_edits.try_emplace(index, JsonOutput{{"index", index}})
      .first->second.update(edit.stored("", {}));
}

void World::remove(MaterialId material) {
  on_arguments([&] { data_->scene.remove_material(material.key); });
  data_->materials.erase(material.key);
}

}  // namespace sundog
