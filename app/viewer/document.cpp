#include "app/viewer/document.h"

#include <algorithm>

#include "core/text.h"
#include "formats/load_table.h"
#include "formats/scene_file/scene_file_parts.h"
#include "formats/scene_file/table_json.h"
#include "scene/table/render_table.h"

namespace sundog {
namespace {

namespace fs = std::filesystem;

JsonOutput json_of(float value) { return json_number(value); }
JsonOutput json_of(Rgb color) { return {json_of(color.x), json_of(color.y), json_of(color.z)}; }
JsonOutput json_of(MaterialKind kind) { return name_of(visible_materials, kind); }

JsonOutput json_of(const TransferFunction& function) {
  if (const auto name = preset_name(function)) return *name;
  JsonOutput points = JsonOutput::array();
  for (const TransferPoint& point : function.points)
    points.push_back(
        {{"value", json_of(point.value)}, {"opacity", json_of(point.opacity)}, {"color", json_of(point.color)}});
  return points;
}

template <class T>
void put(JsonOutput& object, const char* key, const std::optional<T>& value) {
  if (value) object[key] = json_of(*value);
}

void put_unless_empty(JsonOutput& object, const char* key, const JsonOutput& value) {
  if (!value.empty()) object[key] = value;
}

JsonOutput with_material(JsonOutput object, const MaterialEdit& edit) {
  put(object, "type", edit.kind);
  put(object, "color", edit.color);
  put(object, "roughness", edit.roughness);
  put(object, "ior", edit.ior);
  for (const auto& [name, value] : edit.numbers) object[name] = json_of(value);
  put(object, "specular_color", edit.specular_color);
  put(object, "sheen_color", edit.sheen_color);
  put(object, "absorption", edit.absorption);
  if (edit.is_solid) object["solid"] = *edit.is_solid;
  if (edit.is_unlit) object["unlit"] = *edit.is_unlit;
  return object;
}

JsonOutput with_style(JsonOutput object, VolumeStyle style, std::optional<float> density_scale) {
  put(object, "density_scale", density_scale);
  put(object, "transfer", style.transfer);
  object.update(table_json(settings_of(style)));
  return object;
}

/// Unchanged if `folder` is empty.
std::string path_from(const Path& folder, const std::string& input) {
  if (folder.empty() || input.starts_with("builtin:")) return input;
  const Path path = fs::absolute(input);
  return (fs::weakly_canonical(path.parent_path()) / path.filename())
      .lexically_proximate(fs::weakly_canonical(fs::absolute(folder)))
      .string();
}

JsonOutput options_json(LoadOptions load) {
  JsonOutput options = table_json(changed_rows(load));
  put(options, "transfer", load.style.transfer);
  return options;
}

JsonOutput environment_json(const EnvironmentEdit& edit, const Path& folder) {
  JsonOutput light = JsonOutput::object();
  if (edit.source != LightSource::Scene) light["source"] = name_of(light_sources, edit.source);
  if (edit.source == LightSource::Sky) {
    light["sky"] = {{"elevation", edit.sky.elevation_degrees},
                    {"azimuth", edit.sky.azimuth_degrees},
                    {"sun_diameter", edit.sky.sun_diameter_degrees},
                    {"haze", edit.sky.haze}};
  }
  if (edit.source == LightSource::Color) light["color"] = json_of(edit.color);
  if (edit.source == LightSource::File) light["file"] = path_from(folder, edit.file.string());
  if (edit.intensity != 1) light["intensity"] = json_of(edit.intensity);
  if (edit.turn_degrees != 0) light["turn"] = edit.turn_degrees;
  const Transform& axes = edit.axes;
  if (!light.empty() && !(axes.x == Vec3d{1, 0, 0} && axes.y == Vec3d{0, 1, 0}))
    light["axes"] = {axes.x.x, axes.x.y, axes.x.z, axes.y.x, axes.y.y, axes.y.z, axes.z.x, axes.z.y, axes.z.z};
  return light;
}

JsonOutput edits_json(const SceneEdits& edits, const Path& folder) {
  JsonOutput all = JsonOutput::object();
  for (const auto& [index, edit] : edits.materials) {
    if (!edit.empty()) all["materials"].push_back(with_material({{"index", index}}, edit));
  }
  for (const auto& [index, edit] : edits.volumes) {
    JsonOutput entry = with_style({{"index", index}}, edit.style, edit.density_scale);
    put_unless_empty(entry, "material", with_material({}, edit.surface));
    if (entry.size() > 1) all["volumes"].push_back(entry);
  }
  put_unless_empty(all, "environment", environment_json(edits.environment, folder));
  return all;
}

/// Defaults too, since the inputs may have other values.
template <class T>
JsonOutput all_settings_json(T source) {
  return table_json(settings_of(source));
}

JsonOutput scene_json(const Document& document, const Path& folder) {
  JsonOutput scene{{"version", 1}, {"objects", JsonOutput::array()}};
  for (const std::string& input : document.inputs) scene["objects"].push_back({{"file", path_from(folder, input)}});
  put_unless_empty(scene, "options", options_json(document.load));
  scene["edits"] = edits_json(document.edits, folder);
  if (document.up) scene["up"] = {document.up->x + 0.0, document.up->y + 0.0, document.up->z + 0.0};  // no -0
  scene["camera"] = all_settings_json(document.camera);
  scene["render"] = all_settings_json(document.settings);
  return scene;
}

std::string one_line(const JsonOutput& value) {
  return value.dump(-1, ' ', false, JsonOutput::error_handler_t::replace);
}

/// The values of the camera's and the render's settings that invalidate just `level`.
std::string values_at(Invalidates level, Camera camera, RenderSettings settings) {
  std::string values;
  for (const SettingTable& table : {settings_of(camera), settings_of(settings)}) {
    for (const Setting& row : table) {
      if (row.invalidates == level) values.append(row.value.text()).push_back('\n');
    }
  }
  return values;
}

}  // namespace

std::string scene_file_text(const Document& document, const Path& folder) {
  return json_text(scene_json(document, folder.empty() ? "." : folder));
}

std::string command_line_of(const Document& document, const Path& output) {
  Camera camera = document.camera;
  RenderSettings settings = document.settings;
  settings.denoises = document.denoises;
  std::string line = "sundog render";
  for (const std::string& input : document.inputs) line += " " + shell_word(input);
  line += " -o " + shell_word(output.string());
  // What a user is likely to change is spelled out, and the rest follows as a scene file would have it.
  JsonOutput rest = scene_json(document, "");
  for (const char* key : {"version", "objects"}) rest.erase(key);
  const auto spell_out = [&](const char* part, const SettingTable& table, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      const Setting& row = find_setting(table, name);
      if (row.is_off()) continue;
      line += row.is_switch() ? fmt::format(" --{}", name) : fmt::format(" --{} {}", name, row.value.text());
      rest[part].erase(std::string(row.key));
    }
  };
  spell_out("render", settings_of(settings), {"size", "spp", "ground", "denoise"});
  spell_out("camera", settings_of(camera), {"eye", "target", "focus"});  // --target resets the focus
  return line + " --with " + shell_word(one_line(rest));
}

std::optional<Document> read_saved_document(const Path& path, const LoadOptions& options) {
  if (!is_scene_file(path) || Sequences::pattern_in(path) || options.style.is_given() || options.density_scale ||
      !options.confine.empty())
    return std::nullopt;
  const JsonNode root = JsonNode::parse(path);
  if (!root.is_object() || !root.find("edits") || !root.find("objects") || !root.find("version") ||
      root.get("version").integer(1, UINT32_MAX) != 1)
    return std::nullopt;
  for (const auto& [key, value] : root.members()) {
    if (key != "version" && key != "objects" && key != "options" && key != "edits" && key != "camera" &&
        key != "render" && key != "up")
      return std::nullopt;
  }
  const auto saved_options = root.find("options");
  Document document{.load = saved_options ? read_load_options(*saved_options, options) : options,
                    .edits = read_edits(root.get("edits"), path.parent_path())};
  if (const auto up = root.find("up")) document.up = read_up(*up);
  for (const JsonNode& object : root.get("objects").items()) {
    if (object.members().size() != 1 || !object.find("file")) return std::nullopt;
    document.inputs.push_back(read_input(object.get("file"), path.parent_path()));
  }
  return document.inputs.empty() ? std::nullopt : std::optional(document);
}

void apply_saved_view(const Path& path, Camera& camera, RenderSettings& settings) {
  const JsonNode root = JsonNode::parse(path);
  if (const auto node = root.find("render")) read_settings(*node, settings);
  if (const auto node = root.find("camera")) {
    camera = read_camera(*node, camera);
    if (node->find("eye")) camera.is_placed = true;
  }
}

std::string loading_key(const Document& document) {
  return one_line({document.inputs, options_json(document.load)}) +
         values_at(Invalidates::Load, document.camera, document.settings);
}

std::string edits_key(const Document& document) {
  return one_line(edits_json(document.edits, "")) + values_at(Invalidates::Scene, document.camera, document.settings);
}

std::string sampling_key(const Document& document) {
  return values_at(Invalidates::Samples, document.camera, document.settings);
}

std::string history_key(const Document& document) {
  JsonOutput scene = scene_json(document, "");
  for (const char* key : {"eye", "target", "up", "orthographic_size"}) scene["camera"].erase(key);
  scene["render"].erase("size");
  scene["options"] = options_json(document.load);
  for (const char* key : {"frame", "at"}) scene["options"].erase(key);
  return one_line(JsonOutput::array({scene["options"], scene["edits"], scene["camera"], scene["render"]}));
}

}  // namespace sundog
