#include "app/viewer/document.h"

#include <algorithm>

#include "core/text.h"
#include "formats/json_output.h"
#include "formats/scene_file/scene_file_parts.h"

namespace sundog {
namespace {

namespace fs = std::filesystem;

JsonOutput json_of(float value) { return json_number(value); }
JsonOutput json_of(bool value) { return value; }
JsonOutput json_of(Vec3d v) { return {v.x, v.y, v.z}; }
JsonOutput json_of(Rgb color) { return {json_of(color.x), json_of(color.y), json_of(color.z)}; }
JsonOutput json_of(ValueRange range) { return {json_of(range.low), json_of(range.high)}; }
JsonOutput json_of(const Boxd& box) { return {json_of(box.low), json_of(box.high)}; }
JsonOutput json_of(Colormap map) { return name_of(colormaps, map); }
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

JsonOutput with_style(JsonOutput object, const VolumeStyle& style, std::optional<float> density_scale) {
  put(object, "density_scale", density_scale);
  put(object, "albedo", style.albedo);
  put(object, "anisotropy", style.anisotropy);
  put(object, "transfer", style.transfer);
  put(object, "colormap", style.colormap);
  put(object, "range", style.range);
  put(object, "clip", style.clip);
  put(object, "isovalue", style.isovalue);
  put(object, "surface", style.is_surface);
  if (style.is_tricubic) object["interpolation"] = name_of(interpolations, *style.is_tricubic);
  JsonOutput fire;
  put(fire, "flame_range", style.flame_range);
  put(fire, "temperature_range", style.temperature_range);
  put(fire, "kelvin", style.kelvin);
  put(fire, "intensity", style.fire_intensity);
  put(fire, "gain", style.fire_gain);
  put_unless_empty(object, "fire", fire);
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

JsonOutput options_json(const LoadOptions& load) {
  JsonOutput options = with_style(JsonOutput::object(), load.style, load.density_scale), raw;
  for (const auto& [key, name] : {std::pair{"grid", load.grid},
                                  {"temperature_grid", load.temperature_grid},
                                  {"flame_grid", load.flame_grid},
                                  {"color_grid", load.color_grid}}) {
    if (!name.empty()) options[key] = name;
  }
  if (const std::optional<Vec3i>& size = load.raw.size) raw["size"] = {size->x, size->y, size->z};
  if (!load.raw.type.empty()) raw["type"] = load.raw.type;
  if (!(load.raw.spacing == splat(1.0))) raw["spacing"] = json_of(load.raw.spacing);
  if (load.raw.is_big_endian) raw["endian"] = "big";
  if (load.raw.offset > 0) raw["offset"] = load.raw.offset;
  put_unless_empty(options, "raw", raw);
  if (load.keeps_signs) options["keep_negative"] = true;
  if (load.frame) options["frame"] = *load.frame;
  const ModelOptions& model = load.model;
  if (model.up_axis) options["up_axis"] = name_of(up_axes, *model.up_axis);
  for (const auto& [key, name] :
       {std::pair{"scene", model.scene}, {"variant", model.variant}, {"animation", model.animation}}) {
    if (!name.empty()) options[key] = name;
  }
  for (const auto& [key, number] :
       {std::pair{"at", model.seconds}, {"fps", model.frames_per_second}, {"light_scale", model.light_scale}}) {
    if (number) options[key] = *number;
  }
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

JsonOutput camera_json(const Camera& camera) {
  return {{"eye", json_of(camera.eye)},
          {"target", json_of(camera.target)},
          {"up", json_of(camera.up)},
          {"fov", camera.fov_degrees},
          {"orthographic_size", camera.orthographic_size},
          {"lens_radius", camera.lens_radius},
          {"focus_distance", camera.focus_distance},
          {"left_handed", camera.is_left_handed}};
}

JsonOutput settings_json(const RenderSettings& settings) {
  JsonOutput render{{"mode", name_of(render_modes, settings.mode)},
                    {"size", {settings.width, settings.height}},
                    {"spp", settings.samples},
                    {"max_depth", settings.max_depth},
                    {"seed", settings.seed},
                    {"sampler", name_of(samplers, settings.sampler)},
                    {"clamp", json_of(min(settings.clamp, 1e29f))},
                    {"exposure", json_of(settings.exposure)},
                    {"tone_map", name_of(tone_maps, settings.tone_map)},
                    {"step", json_of(settings.step)},
                    {"bricks", name_of(brick_views, settings.bricks)},
                    {"color_bar", settings.has_color_bar},
                    {"slice", {{"flat", false}}}};
  put(render["slice"], "normal", settings.slice.normal);
  put(render["slice"], "point", settings.slice.point);
  // A filter of another size can only be a pbrt input's own, which it brings again.
  if (const std::string_view name = name_of(pixel_filters, settings.filter); !name.empty()) render["filter"] = name;
  return render;
}

JsonOutput scene_json(const Document& document, const Path& folder) {
  JsonOutput scene{{"version", 1}, {"objects", JsonOutput::array()}};
  for (const std::string& input : document.inputs) scene["objects"].push_back({{"file", path_from(folder, input)}});
  put_unless_empty(scene, "options", options_json(document.load));
  scene["edits"] = edits_json(document.edits, folder);
  scene["camera"] = camera_json(document.camera);
  scene["render"] = settings_json(document.settings);
  return scene;
}

std::string one_line(const JsonOutput& value) {
  return value.dump(-1, ' ', false, JsonOutput::error_handler_t::replace);
}

}  // namespace

std::string scene_file_text(const Document& document, const Path& folder) {
  return json_text(scene_json(document, folder.empty() ? "." : folder));
}

std::string command_line_of(const Document& document, const Path& output) {
  const Camera& camera = document.camera;
  const RenderSettings& settings = document.settings;
  const auto triple = [](Vec3d v) { return fmt::format("{},{},{}", v.x, v.y, v.z); };
  std::string line = "sundog render";
  for (const std::string& input : document.inputs) line += " " + shell_word(input);
  line += fmt::format(" -o {} --size {}x{} --spp {} --eye {} --target {} --up {}", shell_word(output.string()),
                      settings.width, settings.height, settings.samples, triple(camera.eye), triple(camera.target),
                      triple(camera.up));
  if (camera.focus_distance > 0) line += fmt::format(" --focus {}", camera.focus_distance);  // --target resets it
  if (settings.wants_ground) line += " --ground";
  if (document.denoises) line += " --denoise";
  // What a user is likely to change is spelled out, and the rest follows as a scene file would have it.
  JsonOutput rest = scene_json(document, "");
  for (const char* key : {"version", "objects"}) rest.erase(key);
  for (const char* key : {"eye", "target", "up"}) rest["camera"].erase(key);
  for (const char* key : {"size", "spp"}) rest["render"].erase(key);
  return line + " --with " + shell_word(one_line(rest));
}

std::optional<Document> read_saved_document(const Path& path, const LoadOptions& options) {
  if (!is_scene_file(path) || Sequences::pattern_in(path) || options.style.is_given() || options.density_scale)
    return std::nullopt;
  const JsonNode root = JsonNode::parse(path);
  if (!root.is_object() || !root.find("edits") || !root.find("objects") || !root.find("version") ||
      root.get("version").integer(1, UINT32_MAX) != 1)
    return std::nullopt;
  for (const auto& [key, value] : root.members()) {
    if (key != "version" && key != "objects" && key != "options" && key != "edits" && key != "camera" &&
        key != "render")
      return std::nullopt;
  }
  const auto saved_options = root.find("options");
  Document document{.load = saved_options ? read_load_options(*saved_options, options) : options,
                    .edits = read_edits(root.get("edits"), path.parent_path())};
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

std::string loading_key(const Document& document) { return one_line({document.inputs, options_json(document.load)}); }

std::string edits_key(const Document& document) { return one_line(edits_json(document.edits, "")); }

std::string sampling_key(const Document& document) {
  JsonOutput render = settings_json(document.settings);
  for (const char* key : {"spp", "exposure", "tone_map", "color_bar"}) render.erase(key);
  return one_line(JsonOutput::array({camera_json(document.camera), render}));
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
