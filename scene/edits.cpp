#include "scene/edits.h"

#include <utility>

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
  material.is_solid = edit.is_solid.value_or(material.is_solid);
  material.is_unlit = edit.is_unlit.value_or(material.is_unlit);
}

}  // namespace

std::optional<float> index_of_refraction(const Material& material) {
  if (material.kind == MaterialKind::CoatedDiffuse) return material.coat.eta;
  if (material.kind == MaterialKind::Principled && material.principled.ior > 0) return material.principled.ior;
  const bool is_glass = material.kind == MaterialKind::Dielectric || material.kind == MaterialKind::ThinDielectric;
  return is_glass ? std::optional(material.dielectric.eta) : std::nullopt;
}

Material MaterialEdit::applied_to(const Material& material) const {
  Material result = material;
  result.kind = kind.value_or(material.kind);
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
                        size_t first_material, size_t first_medium) {
  for (const auto& [number, edit] : edits.materials) {
    const size_t index = first_material + number;
    if (index < scene.materials.size() && scene.materials[index].kind != MaterialKind::Boundary) {
      scene.materials[index] = edit.applied_to(scene.materials[index]);
    } else {
      warnings.add(place, "ignored an edit of material {}, which the scene does not have", number);
    }
  }
  for (const auto& [number, edit] : edits.volumes) {
    if (first_medium + number >= scene.media.size() || !scene.media[first_medium + number].grid) {
      warnings.add(place, "ignored an edit of volume {}, which the scene does not have", number);
      continue;
    }
    Medium& medium = scene.media[first_medium + number];
    edit.apply(medium);
    if (edit.surface.empty()) continue;
    Appearance look = medium.surface.appearance.value_or(Appearance{});
    look.material =
        append(scene.materials,
               edit.surface.applied_to(medium.surface.appearance ? scene.materials[look.material] : clay_material()));
    medium.surface.appearance = look;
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
