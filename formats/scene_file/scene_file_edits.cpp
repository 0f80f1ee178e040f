// The scene file's keys "options" and "edits".
#include "formats/scene_file/scene_file_parts.h"

namespace sundog {
namespace {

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

/// With the keys that a placed volume has under "medium".
VolumeStyle read_whole_style(const JsonNode& node) {
  VolumeStyle style = read_volume_style(node);
  if (const auto albedo = node.find("albedo")) style.albedo = albedo->triple(0, 1).as<float>();
  if (const auto g = node.find("anisotropy")) style.anisotropy = static_cast<float>(g->number(-0.9991, 0.9991));
  return style;
}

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

/// What `options` says already stands.
void read_model_options(const JsonNode& node, LoadOptions& options) {
  ModelOptions& model = options.model;
  const auto read_choice = [&node](const std::string& key, std::string& choice) {
    const auto given = node.find(key);
    if (given && choice.empty())
      choice = given->is_number() ? std::to_string(given->integer(0, UINT32_MAX)) : given->string();
  };
  const auto read_number = [&node](const std::string& key, std::optional<double>& number, double low, double high) {
    if (const auto given = node.find(key); given && !number) number = given->number(low, high);
  };
  if (const auto axis = node.find("up_axis"); axis && !model.up_axis) model.up_axis = axis->choice(up_axes);
  read_choice("scene", model.scene);
  read_choice("camera", model.camera);
  read_choice("variant", model.variant);
  read_choice("animation", model.animation);
  if (node.find("at") && !options.frame) read_number("at", model.seconds, -max_model_seconds, max_model_seconds);
  read_number("fps", model.frames_per_second, min_frame_rate, max_frame_rate);
  read_number("light_scale", model.light_scale, 0, max_light_scale);
}

}  // namespace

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

LoadOptions read_load_options(const JsonNode& node, LoadOptions options) {
  const GridRoles roles = read_grid_roles(node).overridden_by(options.roles());
  options.grid = roles.density;
  options.temperature_grid = roles.temperature;
  options.flame_grid = roles.flame;
  options.color_grid = roles.color;
  options.style = read_whole_style(node);
  options.density_scale = read_density_scale(node);
  if (const auto raw = node.find("raw")) options.raw = read_raw_layout(*raw, options.raw);
  if (const auto flag = node.find("keep_negative")) options.keeps_signs |= flag->boolean();
  read_model_options(node, options);
  if (const auto frame = node.find("frame"); frame && !options.frame)
    options.frame = static_cast<int64_t>(frame->number(-1e9, 1e9));
  return options;
}

}  // namespace sundog
