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

}  // namespace

MaterialEdit read_material_edit(const JsonNode& node) {
  MaterialEdit edit;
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
  if (const auto flag = node.find("solid")) edit.is_solid = flag->boolean();
  if (const auto flag = node.find("unlit")) edit.is_unlit = flag->boolean();
  return edit;
}

SceneEdits read_edits(const JsonNode& node, const Path& folder) {
  SceneEdits edits;
  const auto entries = [&node](const std::string& key) {
    return node.find(key) ? node.get(key).items() : std::vector<JsonNode>();
  };
  const auto number = [](const JsonNode& entry) {
    return static_cast<uint32_t>(entry.get("index").integer(0, UINT32_MAX));
  };
  for (const JsonNode& entry : entries("materials")) edits.materials[number(entry)] = read_material_edit(entry);
  for (const JsonNode& entry : entries("volumes")) {
    const auto material = entry.find("material");
    edits.volumes[number(entry)] = {read_whole_style(entry), read_density_scale(entry),
                                    material ? read_material_edit(*material) : MaterialEdit{}};
  }
  if (const auto environment = node.find("environment"))
    edits.environment = read_environment_edit(*environment, folder);
  return edits;
}

}  // namespace sundog
