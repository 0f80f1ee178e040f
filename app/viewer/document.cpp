#include "app/viewer/document.h"

#include <algorithm>

#include "core/text.h"
#include "formats/load_table.h"
#include "formats/scene_file/scene_file_output.h"
#include "formats/scene_file/scene_file_parts.h"
#include "formats/scene_file/table_json.h"
#include "scene/table/render_table.h"

namespace sundog {
namespace {

JsonOutput scene_json(const Document& document, const Path& folder) {
  JsonOutput scene{{"version", document.load.scene_version}, {"objects", JsonOutput::array()}};
  const std::string& with = document.load.with;
  if (!with.empty()) scene["with"] = {{"keys", with}, {"folder", path_from(folder, std::filesystem::current_path())}};
  for (const std::string& input : document.inputs) {
    const std::string file = path_from(folder, input);
    with.empty() ? scene["objects"].push_back({{"file", file}}) : scene["with"]["inputs"].push_back(file);
  }
  if (const JsonOutput options = options_json(document.load); !options.empty()) scene["options"] = options;
  SceneEdits edits = document.edits;
  edits.camera = document.followed_camera;
  scene["edits"] = edits_json(edits, folder);
  if (document.up) scene["up"] = {document.up->x + 0.0, document.up->y + 0.0, document.up->z + 0.0};  // no -0
  scene["camera"] = camera_json(document.camera);
  scene["render"] = settings_json(document.settings, folder);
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
  rest.erase("objects");
  if (document.load.scene_version == scene_file_version) rest.erase("version");
  if (rest.contains("with")) rest["with"].erase("inputs");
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
  // These apply after a scene file's edits, and would come before a document's.
  if (!is_scene_file(path) || Sequences::pattern_in(path) || options.style.is_given() || options.density_scale ||
      options.object.normalizes || !(options.object.name + options.object.class_label + options.with).empty() ||
      !options.confine.empty())
    return std::nullopt;
  const JsonNode root = JsonNode::parse(path);
  if (!root.is_object() || !root.find("edits") || !root.find("objects") || !root.find("version") ||
      root.get("version").integer(1, UINT32_MAX) > scene_file_version)
    return std::nullopt;
  for (const auto& [key, value] : root.members()) {
    if (key != "version" && key != "objects" && key != "options" && key != "edits" && key != "camera" &&
        key != "render" && key != "up")
      return std::nullopt;
  }
  const auto saved_options = root.find("options");
  Document document{.load = saved_options ? read_load_options(*saved_options, options) : options,
                    .edits = read_edits(root.get("edits"), path.parent_path())};
  document.followed_camera = std::exchange(document.edits.camera, {});
  if (const auto up = root.find("up")) document.up = read_up(*up);
  document.load.scene_version = static_cast<uint32_t>(root.get("version").whole());
  if (!document.load.volume_up) document.load.volume_up = up_axis_along(document.world_up());
  for (const JsonNode& object : root.get("objects").items()) {
    if (object.members().size() != 1 || !object.find("file")) return std::nullopt;
    document.inputs.push_back(read_input(object.get("file"), path.parent_path()));
  }
  return document.inputs.empty() ? std::nullopt : std::optional(document);
}

void apply_saved_view(const Path& path, Camera& camera, RenderSettings& settings) {
  const JsonNode root = JsonNode::parse(path);
  if (const auto node = root.find("render")) read_settings(*node, path.parent_path(), settings);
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
  scene["edits"].erase("camera");
  scene["render"].erase("size");
  scene["options"] = options_json(document.load);
  for (const char* key : {"frame", "at"}) scene["options"].erase(key);
  return one_line(
      JsonOutput::array({document.inputs, scene["options"], scene["edits"], scene["camera"], scene["render"]}));
}

}  // namespace sundog
