#include "formats/obj/mtl_material.h"

namespace sundog {
namespace {

/// A map replaces its constant, which exporters leave at some default.
template <class T>
Textured<T> mapped(T value, T one, uint32_t map) {
  return {map == no_index ? value : one, map};
}

Textured<Rgb> diffuse_of(const MtlMaterial& mtl) { return mapped(mtl.diffuse, gray(1), mtl.maps.diffuse); }

/// MeshLab writes "Tr 1" for opaque materials, so alone it cannot mean invisible.
float opacity_of(const MtlMaterial& mtl) {
  const float transparency = mtl.transparency.value_or(0);
  return mtl.dissolve.value_or(transparency < 1 ? 1 - transparency : 1);
}

/// Phong's exponent as a GGX width (Walter et al. 2007). The largest that exporters write means a mirror.
float phong_alpha(float exponent) { return exponent >= 1000 ? 0 : std::sqrt(2 / (exponent + 2)); }

/// Without its PBR fields, Blender writes metalness as a grey Ka, and marks that with a model that reflects.
std::optional<float> metalness_of(const MtlMaterial& mtl) {
  const bool is_in_ambient = mtl.is_from_blender && (mtl.illumination == 3 || mtl.illumination == 6) &&
                             mtl.ambient.x > 0 && mtl.ambient == gray(mtl.ambient.x);
  return !mtl.metallic && is_in_ambient ? std::optional(mtl.ambient.x) : mtl.metallic;
}

float roughness_from_exponent(float exponent, bool is_from_blender) {
  return is_from_blender ? 1 - std::sqrt(min(exponent / 1000, 1.0f)) : std::sqrt(phong_alpha(exponent));
}

bool has_pbr_fields(const MtlMaterial& mtl) {
  return mtl.roughness || metalness_of(mtl) || mtl.sheen || mtl.clearcoat || mtl.anisotropy ||
         mtl.maps.roughness != no_index || mtl.maps.metallic != no_index || mtl.maps.sheen != no_index;
}

bool is_mtl_glass(const MtlMaterial& mtl) {
  // Blender names model 9 for any alpha below 1, so there only a mostly clear material is glass.
  const int model = mtl.illumination;
  const bool may_refract = model == 6 || model == 7, may_be_glass = may_refract || model == 4 || model == 9;
  const bool is_clear =
      opacity_of(mtl) < 0.5f || (may_refract && (is_black(mtl.diffuse) || !(mtl.filter.value_or(gray(1)) == gray(1))));
  return may_be_glass && is_clear && mtl.maps.alpha == no_index && mtl.maps.diffuse == no_index;
}

/// Blender's PBR export writes the weight of transmission as Tf. Other exporters mean a mere filter by it, white on
/// opaque materials, unless the illumination model is a transparent one.
bool states_transmission(const MtlMaterial& mtl) {
  const int model = mtl.illumination;
  const bool may_transmit = mtl.is_from_blender || model == 4 || model == 6 || model == 7 || model == 9;
  return may_transmit && has_pbr_fields(mtl) && !is_black(mtl.filter.value_or(Rgb{})) && !mtl.exponent &&
         !mtl.transparency;
}

Material principled_of(const MtlMaterial& mtl, bool is_glass) {
  const float plain_roughness = is_glass       ? 0
                                : mtl.exponent ? roughness_from_exponent(*mtl.exponent, mtl.is_from_blender)
                                               : 0.5f;
  const auto share = [](std::optional<float> value) { return min(value.value_or(0), 1.0f); };
  Material material =
      principled_material(diffuse_of(mtl), mapped(share(metalness_of(mtl)), 1.0f, mtl.maps.metallic),
                          mapped(share(mtl.roughness.value_or(plain_roughness)), 1.0f, mtl.maps.roughness));
  Principled& layers = material.principled;
  // Exporters write an index of 1 where they have none, and for a pane without thickness.
  const float eta = min(mtl.eta.value_or(layers.ior), 10.0f);
  const bool has_index = eta > 1.01f;
  if (has_index) layers.ior = eta;
  layers.sheen_color = mapped(gray(share(mtl.sheen)), gray(1), mtl.maps.sheen);
  layers.sheen_roughness = constant(0.5f);
  layers.clearcoat = constant(share(mtl.clearcoat));
  layers.clearcoat_roughness = constant(share(mtl.clearcoat_roughness));
  layers.anisotropy = share(mtl.anisotropy);
  layers.anisotropy_rotation = 2 * pi * fraction(mtl.anisotropy_turns.value_or(0));
  material.normal_scale = mtl.normal_scale;

  const Rgb filter = saturate(mtl.filter.value_or(gray(1)));
  if (is_glass) {
    const bool has_filter = max_component(filter) > 0.3f && !(filter == gray(1));  // some write its complement
    const Rgb hue = is_black(mtl.diffuse) ? gray(1) : mtl.diffuse / max_component(mtl.diffuse);
    material.color = constant(has_filter ? filter : mix(gray(1), hue, min(opacity_of(mtl), 1.0f)));
    layers.transmission = constant(1.0f);
  } else if (states_transmission(mtl)) {
    material.color.value *= filter / max_component(filter);
    layers.transmission = constant(max_component(filter));
  }
  layers.is_solid = has_index && layers.transmission.value > 0;
  return material;
}

Material phong_of(const MtlMaterial& mtl) {
  const Textured<Rgb> diffuse = diffuse_of(mtl);
  const float exponent = mtl.exponent.value_or(0);
  const int model = mtl.illumination;
  // A dark base under a coloured highlight, or under a ray-traced one, is how Phong materials imitate metal.
  const bool is_metal = max_component(diffuse.value) < 0.25f * max_component(mtl.specular) && model >= 2 &&
                        (model == 3 || min_component(mtl.specular) < 0.8f * max_component(mtl.specular));
  if (model == 5 || is_metal)
    return conductor_material(constant(mtl.specular), ggx_alpha(model == 5 ? 0 : phong_alpha(exponent)));
  if (model >= 2 && !is_black(mtl.specular) && exponent > 0)
    return coated_material(diffuse, ggx_alpha(phong_alpha(exponent)));
  return diffuse_material(diffuse);
}

}  // namespace

Appearance add_mtl_material(const MtlMaterial& mtl, Scene& scene) {
  const bool is_glass = is_mtl_glass(mtl) && !states_transmission(mtl);
  Material material = is_glass || has_pbr_fields(mtl) ? principled_of(mtl, is_glass) : phong_of(mtl);
  material.bump_map = mtl.maps.bump;
  material.normal_map = mtl.maps.normal;
  const bool only_map_shines = mtl.maps.emission != no_index && is_black(mtl.emission);
  return {.material = append(scene.materials, material),
          .emission = {{only_map_shines ? gray(1) : mtl.emission, mtl.maps.emission}},
          .alpha = mapped(is_glass ? 1 : opacity_of(mtl), 1.0f, mtl.maps.alpha)};
}

}  // namespace sundog
