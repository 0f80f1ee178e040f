#include "materials/material.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/parallel.h"

namespace sundog {
namespace {

constexpr uint32_t varying_roughness_rows = 24;

Material material_of(MaterialKind kind, Textured<Rgb> color, Roughness roughness = ggx_alpha(0)) {
  Material material;
  material.kind = kind;
  material.color = color;
  material.roughness = roughness;
  return material;
}

bool is_fixed(const Roughness& roughness) {
  return roughness.u.texture == no_index && roughness.v.texture == no_index && roughness.u.value == roughness.v.value;
}

}  // namespace

Material diffuse_material(Textured<Rgb> reflectance) { return material_of(MaterialKind::Diffuse, reflectance); }

Material conductor_material(Rgb eta, Rgb k, Roughness roughness) {
  Material material = material_of(MaterialKind::Conductor, constant(gray(1)), roughness);
  material.conductor = {eta, k, false};
  return material;
}

Material conductor_material(Textured<Rgb> reflectance, Roughness roughness) {
  Material material = material_of(MaterialKind::Conductor, reflectance, roughness);
  material.conductor = {{}, {}, true};
  return material;
}

Material dielectric_material(float eta, Roughness roughness, Textured<Rgb> tint) {
  Material material = material_of(MaterialKind::Dielectric, tint, roughness);
  material.dielectric = {eta};
  return material;
}

Material thin_dielectric_material(float eta) {
  Material material = material_of(MaterialKind::ThinDielectric, constant(gray(1)));
  material.dielectric = {eta};
  return material;
}

Material coated_material(Textured<Rgb> reflectance, Roughness roughness, float eta, float thickness) {
  Material material = material_of(MaterialKind::CoatedDiffuse, reflectance, roughness);
  material.coat = {eta, thickness, 0, 0, 0};
  return material;
}

Material transmission_material(Textured<Rgb> reflectance, Textured<Rgb> transmittance) {
  Material material = material_of(MaterialKind::DiffuseTransmission, reflectance);
  material.transmission = {transmittance};
  return material;
}

Material boundary_material() { return material_of(MaterialKind::Boundary, constant(gray(1))); }

Material principled_material(Textured<Rgb> base_color, Textured<float> metallic, Textured<float> roughness) {
  Material material = material_of(MaterialKind::Principled, base_color);
  material.principled = {.metallic = metallic,
                         .roughness = roughness,
                         .ior = 1.5f,
                         .specular = constant(1.0f),
                         .specular_color = constant(gray(1)),
                         .transmission = constant(0.0f),
                         .clearcoat = constant(0.0f),
                         .clearcoat_roughness = constant(0.0f),
                         .clearcoat_ior = 1.5f,
                         .clearcoat_normal_map = no_index,
                         .clearcoat_normal_scale = 1,
                         .sheen_color = constant(gray(0)),
                         .sheen_roughness = constant(0.0f),
                         .anisotropy_map = no_index,
                         .iridescence = constant(0.0f),
                         .film_ior = 1.3f,
                         .film_min_nanometres = 100,
                         .film_max_nanometres = 400,
                         .film_map = no_index,
                         .diffuse_transmission = constant(0.0f),
                         .diffuse_transmission_color = constant(gray(1)),
                         .subsurface = constant(0.0f),
                         .subsurface_radius = gray(0.01f)};
  return material;
}

Material mix_material(uint32_t first, uint32_t second, Textured<float> amount) {
  Material material = material_of(MaterialKind::Mix, constant(gray(1)));
  material.mix = {first, second, amount};
  return material;
}

std::vector<uint32_t*> textures_of(Material& material) {
  std::vector<uint32_t*> all{&material.color.texture, &material.roughness.u.texture, &material.roughness.v.texture,
                             &material.normal_map, &material.bump_map};
  if (material.kind == MaterialKind::DiffuseTransmission) all.push_back(&material.transmission.transmittance.texture);
  if (material.kind == MaterialKind::Mix) all.push_back(&material.mix.amount.texture);
  if (material.kind != MaterialKind::Principled) return all;
  Principled& p = material.principled;
  for (uint32_t* texture :
       {&p.metallic.texture, &p.roughness.texture, &p.specular.texture, &p.specular_color.texture,
        &p.transmission.texture, &p.clearcoat.texture, &p.clearcoat_roughness.texture, &p.clearcoat_normal_map,
        &p.sheen_color.texture, &p.sheen_roughness.texture, &p.anisotropy_map, &p.iridescence.texture, &p.film_map,
        &p.diffuse_transmission.texture, &p.diffuse_transmission_color.texture, &p.subsurface.texture})
    all.push_back(texture);
  return all;
}

ShadingTier shading_tier_of(const std::vector<Material>& materials) {
  ShadingTier tier = ShadingTier::Classic;
  for (const Material& material : materials) {
    if (material.kind == MaterialKind::Mix) tier = max(tier, ShadingTier::MetalRough);
    if (material.kind == MaterialKind::Principled)
      tier = max(tier, material.principled.is_layered() ? ShadingTier::Layered : ShadingTier::MetalRough);
  }
  return tier;
}

std::vector<float> tabulate_coats(std::vector<Material>& materials, TableRows& known) {
  std::vector<std::tuple<float, float, float>> rows;
  std::map<std::tuple<float, float, float>, size_t> first_rows;
  for (Material& material : materials) {
    if (material.kind != MaterialKind::CoatedDiffuse) continue;
    Material::Coat& coat = material.coat;
    const bool fixed = is_fixed(material.roughness);
    const float alpha = fixed ? material.roughness.at({}, {}).alpha.x : -1;
    const auto [found, is_new] = first_rows.try_emplace({coat.eta, coat.thickness, alpha}, rows.size());
    coat.table_start = static_cast<uint32_t>(found->second * coat_row_size);
    coat.table_rows = fixed ? 1 : varying_roughness_rows;
    for (uint32_t row = 0; is_new && row < coat.table_rows; ++row) {
      rows.emplace_back(coat.eta, coat.thickness,
                        fixed ? alpha : square(static_cast<float>(row) / (varying_roughness_rows - 1)));
    }
  }
  known.coats = kept_or_made(known.coats, rows, [](const auto& row) { return std::apply(tabulate_coat, row); });
  std::vector<float> tables;
  for (const auto& row : rows) std::ranges::copy(known.coats.at(row), std::back_inserter(tables));
  return tables;
}

}  // namespace sundog
