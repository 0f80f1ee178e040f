#include "formats/scene_file/scene_file_output.h"

#include "formats/load_table.h"
#include "formats/scene_file/table_json.h"
#include "scene/table/render_table.h"

namespace sundog {
namespace {

JsonOutput json_of(float value) { return json_number(value); }
JsonOutput json_of(Rgb color) { return {json_of(color.x), json_of(color.y), json_of(color.z)}; }
JsonOutput json_of(double value) { return value; }
JsonOutput json_of(bool flag) { return flag; }
JsonOutput json_of(Vec3d vector) { return {vector.x, vector.y, vector.z}; }
JsonOutput json_of(const Glow& glow) {
  return {{"color", json_of(glow.color)}, {"intensity", json_of(glow.intensity)}};
}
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
  if (edit.replaces) object["replace"] = true;
  put(object, "type", edit.kind);
  put(object, "color", edit.color);
  put(object, "roughness", edit.roughness);
  put(object, "ior", edit.ior);
  for (const auto& [name, value] : edit.numbers) object[name] = json_of(value);
  put(object, "specular_color", edit.specular_color);
  put(object, "sheen_color", edit.sheen_color);
  put(object, "absorption", edit.absorption);
  put(object, "subsurface_radius", edit.subsurface_radius);
  if (edit.priority) object["priority"] = *edit.priority;
  put(object, "solid", edit.is_solid);
  put(object, "unlit", edit.is_unlit);
  return object;
}

JsonOutput with_style(JsonOutput object, VolumeStyle style, std::optional<float> density_scale) {
  put(object, "density_scale", density_scale);
  put(object, "transfer", style.transfer);
  object.update(table_json(settings_of(style)));
  return object;
}

JsonOutput entry_for(const EditTarget& target) {
  const std::string* const name = std::get_if<std::string>(&target);
  return name != nullptr ? JsonOutput{{"name", *name}} : JsonOutput{{"index", std::get<int64_t>(target)}};
}

JsonOutput with_part_edit(JsonOutput object, const PartEdit& edit) {
  if (const std::optional<Placement>& placement = edit.placement) {
    if (!(placement->pivot == Vec3d{})) object["pivot"] = json_of(placement->pivot);
    object["translate"] = json_of(placement->offset);
    if (!(placement->degrees == Vec3d{})) object["rotate"] = json_of(placement->degrees);
    if (!(placement->scale == splat(1.0))) object["scale"] = json_of(placement->scale);
  }
  if (edit.is_hidden) object["hidden"] = true;
  if (edit.is_deleted) object["deleted"] = true;
  put(object, "visible", edit.visibility.is_seen);
  put(object, "casts_shadow", edit.visibility.casts_shadow);
  put(object, "is_holdout", edit.visibility.is_holdout);
  put(object, "emission", edit.emission);
  put(object, "outer_angle", edit.outer_degrees);
  put(object, "inner_angle", edit.inner_degrees);
  put(object, "diameter", edit.diameter_degrees);
  put_unless_empty(object, "material", with_material({}, edit.material));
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
  if (folder == "/") return path;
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
  for (const auto& [name, kind, original] : edits.additions) {
    JsonOutput& entry = all["added"].emplace_back(JsonOutput{{"name", name}, {"type", name_of(addition_kinds, kind)}});
    if (kind == Addition::Kind::Copy) entry["of"] = original;
  }
  for (const auto& [name, edit] : edits.parts) {
    if (!edit.empty()) all["parts"].push_back(with_part_edit(entry_for(name), edit));
  }
  if (!edits.isolated.empty()) all["isolate"] = edits.isolated;
  if (!edits.camera.empty()) all["camera"] = edits.camera;
  for (const auto& [target, edit] : edits.materials) {
    if (!edit.empty()) all["materials"].push_back(with_material(entry_for(target), edit));
  }
  for (const auto& [target, edit] : edits.volumes) {
    JsonOutput entry = with_style(entry_for(target), edit.style, edit.density_scale);
    put_unless_empty(entry, "material", with_material({}, edit.surface));
    if (entry.size() > 1) all["volumes"].push_back(entry);
  }
  put_unless_empty(all, "environment", environment_json(edits.environment, folder));
  return all;
}

JsonOutput camera_json(Camera camera) { return table_json(settings_of(camera)); }

JsonOutput settings_json(RenderSettings settings, const Path& folder) {
  for (std::string* file : {&settings.background.file, &settings.color_view.config}) {
    if (!file->empty()) *file = path_from(folder, *file);
  }
  return table_json(settings_of(settings));
}

}  // namespace sundog
