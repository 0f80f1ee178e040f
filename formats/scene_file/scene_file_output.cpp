#include "formats/scene_file/scene_file_output.h"

#include "formats/load_table.h"
#include "formats/scene_file/table_json.h"
#include "scene/table/render_table.h"

namespace sundog {
namespace {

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

}  // namespace

std::string path_from(const Path& folder, const std::string& input) {
  if (folder.empty() || input.starts_with("builtin:")) return input;
  const Path path = std::filesystem::absolute(input);
  return (std::filesystem::weakly_canonical(path.parent_path()) / path.filename())
      .lexically_proximate(std::filesystem::weakly_canonical(std::filesystem::absolute(folder)))
      .string();
}

JsonOutput options_json(LoadOptions load) {
  JsonOutput options = table_json(changed_rows(load));
  put(options, "transfer", load.style.transfer);
  return options;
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

JsonOutput camera_json(Camera camera) { return table_json(settings_of(camera)); }

JsonOutput settings_json(RenderSettings settings, const Path& folder) {
  if (std::string& file = settings.background.file; !file.empty()) file = path_from(folder, file);
  return table_json(settings_of(settings));
}

}  // namespace sundog
