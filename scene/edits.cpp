#include "scene/edits.h"

#include <utility>

#include "core/text.h"
#include "scene/arrangement.h"

namespace sundog {
namespace {

/// The nearest principled material to one of another kind.
Principled as_principled(const Material& material) {
  const bool is_glass = material.kind == MaterialKind::Dielectric || material.kind == MaterialKind::ThinDielectric;
  const bool is_matte = material.kind == MaterialKind::Diffuse || material.kind == MaterialKind::DiffuseTransmission;
  const float alpha =
      Roughness{constant(material.roughness.u.value), constant(0.0f), material.roughness.is_alpha_squared}
          .at({}, {})
          .alpha.x;
  Principled result = principled_material({}, constant(material.kind == MaterialKind::Conductor ? 1.0f : 0.0f),
                                          constant(is_matte ? 1 : min(std::sqrt(alpha), 1.0f)))
                          .principled;
  result.transmission.value = is_glass ? 1 : 0;
  result.is_solid = material.kind == MaterialKind::Dielectric;
  return result;
}

void edit_principled(const MaterialEdit& edit, Principled& material) {
  material.roughness.value = edit.roughness.value_or(material.roughness.value);
  for (const auto& [name, number] : principled_numbers) {
    if (const auto found = edit.numbers.find(name); found != edit.numbers.end()) number.in(material) = found->second;
  }
  material.specular_color.value = edit.specular_color.value_or(material.specular_color.value);
  material.sheen_color.value = edit.sheen_color.value_or(material.sheen_color.value);
  material.absorption = edit.absorption.value_or(material.absorption);
  material.subsurface_radius = edit.subsurface_radius.value_or(material.subsurface_radius);
  material.is_solid = edit.is_solid.value_or(material.is_solid);
  material.is_unlit = edit.is_unlit.value_or(material.is_unlit);
}

std::string cited(const EditTarget& target) {
  const std::string* const name = std::get_if<std::string>(&target);
  return name != nullptr ? quote(*name) : std::to_string(std::get<int64_t>(target));
}

}  // namespace

std::optional<float> index_of_refraction(const Material& material) {
  if (material.kind == MaterialKind::CoatedDiffuse) return material.coat.eta;
  if (material.kind == MaterialKind::Principled && material.principled.ior > 0) return material.principled.ior;
  const bool is_glass = material.kind == MaterialKind::Dielectric || material.kind == MaterialKind::ThinDielectric;
  return is_glass ? std::optional(material.dielectric.eta) : std::nullopt;
}

Material plain_material() { return principled_material(constant(gray(0.7f)), constant(0.0f), constant(0.5f)); }

Material MaterialEdit::applied_to(const Material& original) const {
  const Material material = replaces ? plain_material() : original;
  Material result = material;
  result.kind = kind.value_or(material.kind);
  result.priority = static_cast<int8_t>(priority.value_or(material.priority));
  if (ior || result.kind != material.kind) result.eta_spectrum = result.second_spectrum = no_index;
  result.color.value = color.value_or(material.color.value);
  if (material.kind == MaterialKind::Principled && result.kind != material.kind)
    result.roughness = ggx_alpha(square(material.principled.roughness.value));
  if (roughness && result.kind != MaterialKind::Principled) {
    result.roughness.u.value = result.roughness.v.value =
        material.roughness.is_alpha_squared ? square(*roughness) : *roughness;
  }
  const bool is_new_kind = result.kind != material.kind;
  const float eta = ior.value_or(index_of_refraction(material).value_or(1.5f));
  switch (result.kind) {
    case MaterialKind::Conductor:
      if (is_new_kind || color) result.conductor = {{}, {}, true};
      break;
    case MaterialKind::Dielectric:
    case MaterialKind::ThinDielectric: result.dielectric = {eta}; break;
    case MaterialKind::CoatedDiffuse:
      result.coat = is_new_kind ? Material::Coat{} : material.coat;
      result.coat.eta = eta;
      break;
    case MaterialKind::DiffuseTransmission:
      if (is_new_kind) result.transmission = {result.color};
      break;
    case MaterialKind::Principled:
      if (is_new_kind) result.principled = as_principled(material);
      if (is_new_kind || ior) result.principled.ior = eta;
      edit_principled(*this, result.principled);
      break;
    case MaterialKind::Mix:
    case MaterialKind::Diffuse:
    case MaterialKind::Boundary: break;
  }
  return result;
}

void VolumeEdit::apply(Medium& medium) const {
  style.apply(medium, inverse(medium.to_world));
  if (density_scale) set_density_scale(medium, *density_scale);
}

void PartEdit::apply(PointLight& light) const {
  if (emission) light.intensity = emission->product();
  light.cutoff_degrees = outer_degrees.value_or(light.cutoff_degrees);
  light.full_degrees = min(inner_degrees.value_or(light.full_degrees), light.cutoff_degrees);
}

void PartEdit::apply(DistantLight& light) const {
  if (emission) light.irradiance = emission->product();
  light.diameter_degrees = diameter_degrees.value_or(light.diameter_degrees);
}

bool SceneEdits::names_parts() const {
  // Names sort after numbers.
  const auto has_name = [](const auto& edits) {
    return !edits.empty() && std::holds_alternative<std::string>(edits.rbegin()->first);
  };
  return has_name(materials) || has_name(volumes) || !additions.empty() || !parts.empty() || !isolated.empty();
}

uint32_t find_material(const EditTarget& target, const Scene& scene, const PartTree& parts, const Mark& mark) {
  size_t index = no_index;
  if (const int64_t* const number = std::get_if<int64_t>(&target)) {
    index = mark.materials + *number;
  } else if (const Part* const part = parts.find(std::get<std::string>(target))) {
    if (const Shape* const shape = only_shape(scene, *part)) index = shape->appearance.material;
  }
  return index < scene.materials.size() && scene.materials[index].kind != MaterialKind::Boundary
             ? static_cast<uint32_t>(index)
             : no_index;
}

uint32_t find_volume(const EditTarget& target, const Scene& scene, const PartTree& parts, const Mark& mark) {
  size_t index = no_index;
  if (const int64_t* const number = std::get_if<int64_t>(&target)) {
    index = mark.media + *number;
  } else if (const Part* const part = parts.find(std::get<std::string>(target))) {
    if (part->kind == Part::Kind::Volume) index = part->index;
  }
  return index < scene.media.size() && scene.media[index].grid ? static_cast<uint32_t>(index) : no_index;
}

bool follow_camera(const Scene& scene, const std::string& name, Camera& camera) {
  const auto found = std::ranges::find(scene.cameras, name, &std::pair<std::string, Camera>::first);
  if (found == scene.cameras.end()) return false;
  const Camera& own = found->second;
  camera.is_placed = true;
  camera.eye = own.eye;
  camera.target = own.target;
  camera.up = own.up;
  camera.motion = own.motion;
  camera.fov_degrees = own.fov_degrees;
  camera.orthographic_size = own.orthographic_size;
  return true;
}

Environment SceneEditor::source_of(const EnvironmentEdit& edit, Warnings& warnings) {
  if (edit.source == LightSource::Color) return {.scale = edit.color};
  const Sky& sky = edit.sky;
  const std::string key = fmt::format("{} {} {} {} {} {}", name_of(light_sources, edit.source), sky.elevation_degrees,
                                      sky.azimuth_degrees, sky.sun_diameter_degrees, sky.haze, edit.file.string());
  if (key == made_for_) return made_;
  made_ = edit.source == LightSource::Sky       ? sun_and_sky(sky)
          : edit.source == LightSource::Studio  ? studio()
          : edit.source == LightSource::Softbox ? softbox()
          : edit.source == LightSource::Tent    ? light_tent()
                                                : read_(edit.file, warnings);
  made_for_ = key;
  return made_;
}

void SceneEditor::apply(const SceneEdits& edits, Scene& scene, const std::string& place, Warnings& warnings,
                        const Mark& mark) {
  apply(edits, edits.names_parts() ? assemble_parts(edits, scene, mark, place, warnings) : PartTree(), scene, place,
        warnings, mark);
}

void SceneEditor::apply(const SceneEdits& edits, const PartTree& parts, Scene& scene, const std::string& place,
                        Warnings& warnings, const Mark& mark) {
  for (const auto& [target, edit] : edits.materials) {
    if (const uint32_t index = find_material(target, scene, parts, mark); index != no_index) {
      scene.materials[index] = edit.applied_to(scene.materials[index]);
    } else {
      warnings.add(place, "ignored an edit of material {}, which the scene does not have", cited(target));
    }
  }
  for (const auto& [target, edit] : edits.volumes) {
    const uint32_t index = find_volume(target, scene, parts, mark);
    if (index == no_index) {
      warnings.add(place, "ignored an edit of volume {}, which the scene does not have", cited(target));
      continue;
    }
    Medium& medium = scene.media[index];
    edit.apply(medium);
    if (edit.surface.empty()) continue;
    Appearance look = medium.surface.appearance.value_or(Appearance{});
    look.material =
        append(scene.materials,
               edit.surface.applied_to(medium.surface.appearance ? scene.materials[look.material] : clay_material()));
    medium.surface.appearance = look;
  }
  if (edits.names_parts()) arrange_parts(edits, parts, scene, place, warnings);
  if (Camera camera = scene.camera.value_or(Camera{}); follow_camera(scene, edits.camera, camera)) {
    scene.camera = camera;
  } else if (!edits.camera.empty()) {
    warnings.add(place, "did not follow the camera {}, which the scene does not have", quote(edits.camera));
  }

  const EnvironmentEdit& light = edits.environment;
  if (light.source != LightSource::Scene) {
    Environment& chosen = scene.environment.emplace(source_of(light, warnings));
    if (const auto change = std::exchange(scene.environment_change, std::nullopt)) {
      chosen.transform(change->turn);
      chosen.brighten(change->gain);
    }
    chosen.transform(light.axes);
  } else if (light.intensity != 1 || light.turn_degrees != 0) {
    const EnvironmentChange before = scene.environment_change.value_or(EnvironmentChange{});
    scene.environment_change = {before.gain * light.intensity, rotation(light.turn_degrees, {0, 1, 0}) * before.turn};
  }
  if (!scene.environment) return;
  if (light.turn_degrees != 0) scene.environment->transform(rotation(light.turn_degrees, light.axes.y));
  scene.environment->brighten(gray(light.intensity));
}

}  // namespace sundog
