#include "scene/flat/light_groups.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "scene/flat/flat_geometry.h"

namespace sundog {
namespace {

constexpr std::string_view environment_kind = "environment", lamp_kind = "lamps", emitter_kind = "emitters",
                           fire_kind = "fire";

NamedLight tagged_light(NamedLight::List list, size_t index, std::string_view kind, const Tag* tag) {
  return {list, static_cast<uint32_t>(index), kind, tag != nullptr ? tag->name : "",
          tag != nullptr ? tag->class_label : ""};
}

}  // namespace

std::vector<NamedLight> name_lights(const Scene& scene, const FlatGeometry& geometry, const FlatLights& lights,
                                    std::span<const ShapeRecord> shapes) {
  using enum NamedLight::List;
  std::vector<NamedLight> named;
  const LightSources& sources = lights.sources;
  const auto add_light = [&](std::string_view kind, const std::string& name) {
    named.push_back({Lights, static_cast<uint32_t>(named.size()), kind, name});
  };
  if (sources.environment_radiance > 0) add_light(environment_kind, "");
  for (const DistantLight& light : sources.distant) {
    const bool is_sun = scene.environment && scene.environment->sun && &light == sources.distant.data();
    if (!is_black(light.irradiance)) add_light(is_sun ? environment_kind : lamp_kind, is_sun ? "sun" : light.name);
  }
  while (named.size() < lights.lights.size() && lights.lights[named.size()].kind == Light::Kind::Fire)
    named.push_back(
        tagged_light(Lights, named.size(), fire_kind, scene.media[lights.lights[named.size()].medium].tag.get()));
  for (const PointLight& light : sources.points) add_light(lamp_kind, light.name);

  size_t isosurface = geometry.shapes.size();
  for (size_t i = 0; i < scene.media.size(); ++i) {
    const Medium& medium = scene.media[i];
    if (any_glows({&medium, 1}) || !is_black(medium.properties.emission))
      named.push_back(tagged_light(Media, i, fire_kind, medium.tag.get()));
    if (medium.grid && shapes[isosurface++].appearance.emits())
      named.push_back(tagged_light(Shapes, isosurface - 1, emitter_kind, medium.tag.get()));
  }

  std::multimap<uint32_t, size_t> shining;  // by their instance's label
  for (size_t i = 0; i < geometry.shapes.size(); ++i) {
    const Material& material = scene.materials[shapes[i].appearance.material];
    if (!shapes[i].appearance.emits() && !(material.kind == MaterialKind::Principled && material.principled.is_unlit))
      continue;
    shining.emplace(geometry.shape_origins[i].instance, named.size());
    named.push_back(
        tagged_light(Shapes, i, geometry.shape_origins[i].in(scene).is_lamp ? lamp_kind : emitter_kind, nullptr));
  }
  for (uint32_t i = 0; i < scene.instances.size() && !shining.empty(); ++i) {
    const Instance& instance = scene.instances[i];
    for (auto [own, end] = shining.equal_range(instance.label != no_index ? instance.label : i);
         own != end && !instance.joins_previous; ++own)
      named[own->second] = tagged_light(Shapes, named[own->second].index, named[own->second].kind, instance.tag.get());
  }
  return named;
}

GroupTables group_lights(std::span<const NamedLight> lights, std::span<const LightGroup> groups) {
  std::map<std::string_view, uint8_t> group_of;
  for (size_t i = groups.size(); i-- > 0;) {
    for (const std::string& member : groups[i].members) group_of[member] = static_cast<uint8_t>(i + 1);
  }
  GroupTables tables;
  std::set<std::string_view> known;
  for (const NamedLight& light : lights) {
    std::vector<uint8_t>& list = tables.lists[static_cast<size_t>(light.list)];
    list.resize(max<size_t>(list.size(), light.index + 1));
    for (const std::string_view name : {light.kind, std::string_view(light.label), std::string_view(light.name)}) {
      if (!name.empty()) known.insert(name);
      if (const auto found = group_of.find(name); found != group_of.end()) list[light.index] = found->second;
    }
  }
  if (const auto found = group_of.find(environment_kind); found != group_of.end()) tables.of_background = found->second;
  known.insert({environment_kind, lamp_kind, emitter_kind, fire_kind});  // a frame may be without any of a kind
  for (const auto& [member, group] : group_of) {
    if (known.contains(member)) continue;
    constexpr ptrdiff_t most_listed = 60;
    std::vector<std::string> names;
    std::transform(known.begin(), std::next(known.begin(), min(std::ssize(known), most_listed)),
                   std::back_inserter(names), [](std::string_view name) { return quote(name); });
    fail("--light-groups: no light has the name, label or kind {}; there are {}{}", quote(member),
         fmt::join(names, ", "), std::ssize(known) > most_listed ? " and more" : "");
  }
  return tables;
}

}  // namespace sundog
