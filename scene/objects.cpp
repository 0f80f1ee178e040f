#include "scene/objects.h"

#include <map>
#include <set>

#include "core/text.h"

namespace sundog {

std::optional<Transform> unit_size_fit(const Scene& scene, const Mark& mark) {
  Scene part{.media = {scene.media.begin() + static_cast<ptrdiff_t>(mark.media), scene.media.end()}};
  std::map<uint32_t, uint32_t> copied;
  for (const Instance& instance : std::span(scene.instances).subspan(mark.instances)) {
    const auto [copy, is_new] = copied.try_emplace(instance.object, static_cast<uint32_t>(copied.size()));
    if (is_new) {
      std::erase_if(part.objects.emplace_back(scene.objects[instance.object]).shapes,
                    [](const Shape& shape) { return shape.appearance.is_invisible(); });
    }
    part.instances.push_back({copy->second, instance.to_world});
  }
  const Boxd bounds = summarize(part).bounds;
  const double scale = 1 / max_component(bounds.size());
  if (bounds.empty() || !(scale > 0 && scale < 1e30)) return std::nullopt;
  return scaling(splat(scale)) * translation(-bounds.center());
}

void describe_objects(Scene& scene, const Mark& mark, const ObjectOptions& options, const std::string& fallback_name,
                      Warnings& warnings) {
  const bool is_described = !options.name.empty() || !options.class_label.empty();
  const bool is_one = options.ids ? options.ids == IdLevel::File : is_described;
  const std::string& name = options.name.empty() ? fallback_name : options.name;
  const std::shared_ptr<const Tag> plain = tag_named(name);
  const auto retag = [&](std::shared_ptr<const Tag>& tag, const Transform& to_world) {
    const bool is_part = tag && !is_one;
    if (!tag) tag = plain;
    if (!is_described && !is_one) return;
    Tag own = *tag;
    if (is_one) own = {name, own.class_label, inverse(to_world)};
    if (is_part && !options.name.empty()) own.name = name + "/" + own.name;
    if (!options.class_label.empty()) own.class_label = options.class_label;
    tag = std::make_shared<Tag>(std::move(own));
  };
  const std::span<Instance> instances = since(scene.instances, mark.instances);
  for (Instance& instance : instances) {
    instance.joins_previous |= is_one && &instance != instances.data();
    if (!instance.joins_previous) retag(instance.tag, instance.to_world);
  }
  for (Medium& medium : since(scene.media, mark.media)) {
    retag(medium.tag, medium.to_world);
    if (options.visibility.is_holdout == true) warnings.add(name, "a volume or a medium cannot be a holdout");
    if (options.visibility.is_seen == false || options.visibility.casts_shadow == false)
      warnings.add(name, "a volume or a medium cannot be hidden from the camera or from shadows");
  }
  for (Object& object : since(scene.objects, mark.objects)) {
    for (Shape& shape : object.shapes) options.visibility.apply(shape.visibility);
  }
}

void change_named(Scene& scene, const Mark& mark, std::span<const std::string> names, const VisibilityEdit& edit,
                  const std::string& place, Warnings& warnings) {
  if (names.empty()) return;
  std::set<std::string> found;
  std::map<uint32_t, uint32_t> copies;  // other instances may share the object
  bool is_named = false;
  for (Instance& instance : since(scene.instances, mark.instances)) {
    if (!instance.joins_previous) is_named = false;
    for (const std::string& name : instance.joins_previous || !instance.tag ? names.first(0) : names) {
      if (name != instance.tag->name && name != instance.tag->class_label) continue;
      is_named = true;
      found.insert(name);
    }
    if (!is_named) continue;
    const auto [copy, is_new] = copies.try_emplace(instance.object);
    if (is_new) {
      copy->second = append(scene.objects, scene.objects[instance.object]);
      for (Shape& shape : scene.objects.back().shapes) edit.apply(shape.visibility);
    }
    instance.object = copy->second;
  }
  for (const std::string& name : names) {
    if (!found.contains(name))
      warnings.add(place,
                   "no mesh or shape has the name or label {}; info --json lists them, and --ids part gives more",
                   quote(name));
  }
}

uint32_t number_instances(std::span<Instance> instances, uint32_t first) {
  for (Instance& instance : instances) instance.label = instance.joins_previous ? first - 1 : first++;
  return first;
}

ObjectList list_objects(const Scene& scene, std::span<const uint32_t> medium_labels) {
  std::vector<ObjectRecord> records;
  const std::shared_ptr<const Tag> nameless = tag_named("");
  const auto add = [&](uint32_t label, const std::shared_ptr<const Tag>& tag, const Transform& to_world) {
    records.push_back({label + 1, tag ? tag : nameless, tag ? to_world * tag->to_instance : to_world});
  };
  for (uint32_t i = 0; i < scene.instances.size(); ++i) {
    const Instance& instance = scene.instances[i];
    const std::vector<Shape>& shapes = scene.objects[instance.object].shapes;
    const bool is_hidden_lamp = !shapes.empty() && shapes.front().is_lamp && !shapes.front().visibility.is_seen;
    if (!instance.joins_previous && !shapes.empty() && !is_hidden_lamp)
      add(instance.label != no_index ? instance.label : i, instance.tag, instance.to_world);
  }
  for (size_t i = 0; i < scene.media.size(); ++i) add(medium_labels[i], scene.media[i].tag, scene.media[i].to_world);
  std::ranges::sort(records, {}, &ObjectRecord::id);
  return std::make_shared<std::vector<ObjectRecord>>(std::move(records));
}

}  // namespace sundog
