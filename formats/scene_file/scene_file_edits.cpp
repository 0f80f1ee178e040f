// The scene file's key "edits".
#include "formats/scene_file/scene_file_parts.h"

namespace sundog {
namespace {

std::optional<float> read_density_scale(const JsonNode& node) {
  const auto scale = node.find("density_scale");
  return scale ? std::optional(static_cast<float>(scale->number(0, 2e30))) : std::nullopt;
}

EnvironmentEdit read_environment_edit(const JsonNode& node, const Path& folder) {
  EnvironmentEdit edit;
  if (const auto source = node.find("source")) edit.source = source->choice(light_sources);
  if (const auto sky = node.find("sky")) edit.sky = read_sky(*sky);
  if (const auto color = node.find("color")) edit.color = color->triple(0, 1e30).as<float>();
  if (edit.source == LightSource::File) edit.file = folder / node.get("file").string();
  if (const auto axes = node.find("axes")) {
    const std::vector<double> m = axes->numbers(9);
    edit.axes = {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}, {}};
    if (!is_invertible(edit.axes)) axes->reject("must be three independent directions");
  }
  node.read("intensity", edit.intensity, 0, 1e15);
  node.read("turn", edit.turn_degrees, -360, 360);
  return edit;
}

EditTarget read_target(const JsonNode& entry) {
  if (entry.find("name") && entry.find("index")) entry.get("index").reject("does not go with a name");
  if (const auto name = entry.find("name")) return name->string();
  return static_cast<int64_t>(entry.get("index").integer(0, UINT32_MAX));
}

Addition read_addition(const JsonNode& entry) {
  Addition addition{entry.get("name").string(), entry.get("type").choice(addition_kinds)};
  if (addition.kind == Addition::Kind::Copy) addition.original = entry.get("of").string();
  const auto folder = [](const std::string& name) { return name.substr(0, name.rfind('/') + 1); };
  if (folder(addition.name) == addition.name) entry.get("name").reject("must not be empty or end in a slash");
  if (folder(addition.name) != folder(addition.original))
    entry.get("name").reject(addition.original.empty() ? "must have no slash"
                                                       : "must have the same parent as the original");
  return addition;
}

PartEdit read_part_edit(const JsonNode& entry) {
  PartEdit edit{.is_hidden = entry["hidden"].boolean(), .is_deleted = entry["deleted"].boolean()};
  if (entry.find("translate") || entry.find("rotate") || entry.find("scale")) {
    const auto vector = [&entry](const char* key) { return entry.find(key) ? entry.get(key).vector() : Vec3d{}; };
    edit.placement = {vector("pivot"), vector("translate"), vector("rotate"),
                      entry.find("scale") ? entry.get("scale").triple() : splat(1.0)};
  }
  if (const auto flag = entry.find("visible")) edit.visibility.is_seen = flag->boolean();
  if (const auto flag = entry.find("casts_shadow")) edit.visibility.casts_shadow = flag->boolean();
  if (const auto flag = entry.find("is_holdout")) edit.visibility.is_holdout = flag->boolean();
  if (const auto emission = entry.find("emission")) {
    Glow glow{.intensity = 1};
    if (const auto color = emission->find("color")) glow.color = color->triple(0, 1e7).as<float>();
    emission->read("intensity", glow.intensity, 0, 2e30);
    edit.emission = glow;
  }
  if (const auto angle = entry.find("outer_angle")) edit.outer_degrees = angle->number(0, 180);
  if (const auto angle = entry.find("inner_angle")) edit.inner_degrees = angle->number(0, 180);
  if (const auto angle = entry.find("diameter")) edit.diameter_degrees = angle->number(0, 180);
  if (const auto material = entry.find("material")) edit.material = read_material_edit(*material);
  return edit;
}

}  // namespace

MaterialEdit read_material_edit(const JsonNode& node) {
  MaterialEdit edit{.replaces = node["replace"].boolean()};
  if (const auto type = node.find("type")) edit.kind = type->choice(visible_materials);
  if (const auto color = node.find("color")) edit.color = color->triple(0, 1).as<float>();
  if (const auto roughness = node.find("roughness")) edit.roughness = static_cast<float>(roughness->number(0, 1));
  if (const auto ior = node.find("ior")) edit.ior = static_cast<float>(ior->number(0.1, 10));
  for (const auto& [name, number] : principled_numbers) {
    if (const auto given = node.find(std::string(name)))
      edit.numbers[std::string(name)] = static_cast<float>(given->number(0, number.high * 1.000001));
  }
  if (const auto color = node.find("specular_color")) edit.specular_color = color->triple(0, 100).as<float>();
  if (const auto color = node.find("sheen_color")) edit.sheen_color = color->triple(0, 1).as<float>();
  if (const auto rate = node.find("absorption")) edit.absorption = rate->triple(0, 1e30).as<float>();
  if (const auto radius = node.find("subsurface_radius")) edit.subsurface_radius = radius->triple(0, 1e15).as<float>();
  if (const auto rank = node.find("priority")) edit.priority = read_priority(*rank);
  if (const auto flag = node.find("solid")) edit.is_solid = flag->boolean();
  if (const auto flag = node.find("unlit")) edit.is_unlit = flag->boolean();
  return edit;
}

SceneEdits read_edits(const JsonNode& node, const Path& folder) {
  SceneEdits edits;
  const auto entries = [&node](const std::string& key) {
    return node.find(key) ? node.get(key).items() : std::vector<JsonNode>();
  };
  for (const JsonNode& entry : entries("materials")) edits.materials[read_target(entry)] = read_material_edit(entry);
  for (const JsonNode& entry : entries("volumes")) {
    const auto material = entry.find("material");
    edits.volumes[read_target(entry)] = {read_whole_style(entry), read_density_scale(entry),
                                         material ? read_material_edit(*material) : MaterialEdit{}};
  }
  for (const JsonNode& entry : entries("added")) edits.additions.push_back(read_addition(entry));
  for (const JsonNode& entry : entries("parts")) {
    if (!edits.parts.emplace(entry.get("name").string(), read_part_edit(entry)).second)
      entry.get("name").reject("names a part for the second time");
  }
  edits.isolated = node["isolate"].text();
  edits.camera = node["camera"].text();
  if (const auto environment = node.find("environment"))
    edits.environment = read_environment_edit(*environment, folder);
  return edits;
}

}  // namespace sundog
