// Materials: one tagged union of parameters, turned into a Bsdf at each surface point.
#pragma once

#include <map>

#include "core/random.h"
#include "materials/bsdf.h"
#include "materials/principled.h"

namespace sundog {

struct Roughness {
  Textured<float> u, v;
  bool is_alpha_squared;  ///< pbrt's "remaproughness": GGX's alpha is the square root of the value.

  SUNDOG_HD Ggx at(Textures textures, Vec2 uv) const {
    const Vec2 value{value_at(u, textures, uv), value_at(v, textures, uv)};
    return make_ggx(is_alpha_squared ? Vec2{safe_sqrt(value.x), safe_sqrt(value.y)} : value);
  }
};

constexpr Roughness ggx_alpha(float u, float v) { return {constant(u), constant(v), false}; }
constexpr Roughness ggx_alpha(float alpha) { return ggx_alpha(alpha, alpha); }

enum class MaterialKind : uint8_t {
  Diffuse,
  Conductor,
  Dielectric,
  ThinDielectric,
  CoatedDiffuse,
  DiffuseTransmission,
  Boundary,  ///< Invisible; only marks where a medium ends.
  Principled,
  Mix,  ///< One of two other materials, by chance.
};

struct Material {
  struct Conductor {
    Rgb eta, k;
    bool uses_color;  ///< The colour is the reflectance at normal incidence, in place of eta and k.
  };
  struct Dielectric {
    float eta;
  };
  struct Coat {
    float eta, thickness;
    uint32_t max_bounces;              ///< On the base; 0 for no limit.
    uint32_t table_start, table_rows;  ///< Set by tabulate_coats().
  };
  struct Transmission {
    Textured<Rgb> transmittance;
  };
  struct Mix {
    uint32_t first, second;  ///< Both come before this one in the scene's list.
    Textured<float> amount;  ///< The chance of the second.
  };

  MaterialKind kind = MaterialKind::Diffuse;
  /// Reflectance, or a dielectric's tint. Multiplied by a mesh's vertex colours.
  Textured<Rgb> color = constant(gray(0.5f));
  Roughness roughness = ggx_alpha(0);
  uint32_t normal_map = no_index;
  uint32_t bump_map = no_index;  ///< Heights in world units.
  union {
    Conductor conductor{};
    Dielectric dielectric;  ///< Thin ones too.
    Coat coat;
    Transmission transmission;
    Principled principled;
    Mix mix;
  };
  float normal_scale = 1;  ///< Of the normal map's tilt.
  int8_t priority = 0;     ///< Where solids overlap, the highest fills the space. Among equals the innermost does.
  /// A solid's index is its own, and not already relative to what surrounds it, as pbrt's are.
  bool nests = true;
  /// The scene's spectra for the colour; for an index of refraction; and for a conductor's k or a transmittance.
  uint32_t color_spectrum = no_index, eta_spectrum = no_index, second_spectrum = no_index;

  SUNDOG_HD bool is_solid() const {
    return kind == MaterialKind::Dielectric || (kind == MaterialKind::Principled && principled.refracts());
  }
  SUNDOG_HD bool is_thin_glass() const {
    return kind == MaterialKind::ThinDielectric || (kind == MaterialKind::Principled && !principled.is_unlit &&
                                                    principled.transmission.value > 0 && !principled.refracts());
  }
  /// No ray goes on from its far side.
  SUNDOG_HD bool is_opaque() const {
    if (kind == MaterialKind::Principled)
      return principled.transmission.value + principled.diffuse_transmission.value == 0;
    return kind == MaterialKind::Diffuse || kind == MaterialKind::Conductor || kind == MaterialKind::CoatedDiffuse;
  }
  SUNDOG_HD bool has_subsurface() const { return kind == MaterialKind::Principled && principled.subsurface.value > 0; }
  /// Of a solid or of thin glass.
  SUNDOG_HD float ior() const { return kind == MaterialKind::Principled ? principled.ior : dielectric.eta; }
  /// Whether shadow rays may cross it: see shaders/panes.h.
  SUNDOG_HD bool is_pane() const {
    return is_thin_glass() || (kind == MaterialKind::Principled && is_solid() && principled.passes_lamps);
  }
};

Material diffuse_material(Textured<Rgb> reflectance);
Material conductor_material(Rgb eta, Rgb k, Roughness roughness);
Material conductor_material(Textured<Rgb> reflectance, Roughness roughness);
Material dielectric_material(float eta, Roughness roughness, Textured<Rgb> tint = constant(gray(1)));
Material thin_dielectric_material(float eta);
Material coated_material(Textured<Rgb> reflectance, Roughness roughness, float eta = 1.5f, float thickness = 0);
Material transmission_material(Textured<Rgb> reflectance, Textured<Rgb> transmittance);
Material boundary_material();
/// With glTF's defaults for all else.
Material principled_material(Textured<Rgb> base_color, Textured<float> metallic, Textured<float> roughness);
Material mix_material(uint32_t first, uint32_t second, Textured<float> amount);

/// Each of its members that names a texture, or no_index.
std::vector<uint32_t*> textures_of(Material& material);

/// The least that these materials need of a kernel.
ShadingTier shading_tier_of(const std::vector<Material>& materials);

/// The rows that the last tabulation needed. Each takes a millisecond, so the next keeps those that it needs too.
struct TableRows {
  std::map<std::tuple<float, float, float>, std::vector<float>> coats;  ///< By index, thickness and alpha.
  std::map<std::pair<float, uint32_t>, std::vector<Vec2>> glass;        ///< By relative index and row.
};

/// Builds the tables that coated materials need and points those materials at them.
std::vector<float> tabulate_coats(std::vector<Material>& materials, TableRows& known);
/// The same for principled materials.
std::vector<Vec2> tabulate_albedos(std::vector<Material>& materials, TableRows& known);

struct MaterialsView {
  Span<const Material> materials;
  Textures textures;
  Span<const float> coat_tables;
  Span<const Vec2> albedo_tables;
  ShadingTier tier = ShadingTier::Classic;
};

/// Follows mixes to the material that `u`, a hash, picks.
SUNDOG_HD const Material& pick_material(const MaterialsView& view, uint32_t index, Vec2 uv, uint32_t u) {
  SUNDOG_NO_UNROLL
  while (view.materials[index].kind == MaterialKind::Mix) {
    const Material::Mix& mix = view.materials[index].mix;
    index = to_unit(u = hash(u)) < value_at(mix.amount, view.textures, uv) ? mix.second : mix.first;
  }
  return view.materials[index];
}

SUNDOG_HD Rgb color_at(const Material& material, Textures textures, const ShadingPoint& point) {
  return saturate(value_at(material.color, textures, point.uv, point.second_uv) * point.vertex_color);
}

template <ShadingTier Kind = ShadingTier::Layered>
SUNDOG_HD Bsdf make_bsdf(const Material& material, const MaterialsView& view, const ShadingPoint& point,
                         const Wavelengths& wavelengths = {}) {
  const Spectrum color = wavelengths.reflectance(color_at(material, view.textures, point), material.color_spectrum);
  const Ggx ggx = material.roughness.at(view.textures, point.uv);
  Bsdf bsdf{Bsdf::Kind::Lambert, {}};
  switch (material.kind) {
    case MaterialKind::Diffuse: bsdf.lambert = {color, Spectrum{}}; break;
    case MaterialKind::DiffuseTransmission: {
      const Spectrum through = wavelengths.reflectance(
          saturate(value_at(material.transmission.transmittance, view.textures, point.uv)), material.second_spectrum);
      const Spectrum excess = max(color + through, 1.0f);
      bsdf.lambert = {color / excess, through / excess};
      break;
    }
    case MaterialKind::Conductor: {
      // With eta 1, this k reflects exactly the colour at normal incidence.
      const auto k = [&](int channel) { return 2 * sqrtf(color[channel] / max(1 - color[channel], 1e-6f)); };
      bsdf.kind = Bsdf::Kind::Conductor;
      bsdf.conductor = material.conductor.uses_color
                           ? ConductorBsdf{Spectrum::flat(1), Spectrum::from_channels(k), ggx}
                           : ConductorBsdf{wavelengths.unbounded(material.conductor.eta, material.eta_spectrum),
                                           wavelengths.unbounded(material.conductor.k, material.second_spectrum), ggx};
      break;
    }
    case MaterialKind::Dielectric: {
      const float eta = point.ior > 0 ? point.ior : material.dielectric.eta;
      bsdf.kind = Bsdf::Kind::Dielectric;
      bsdf.dielectric = {point.is_outside ? eta : 1 / eta, ggx, color};
      break;
    }
    case MaterialKind::ThinDielectric:
      bsdf.kind = Bsdf::Kind::ThinDielectric;
      bsdf.thin = {material.dielectric.eta};
      break;
    case MaterialKind::CoatedDiffuse: {
      const CoatTable table{&view.coat_tables[material.coat.table_start], static_cast<int>(material.coat.table_rows)};
      bsdf.kind = Bsdf::Kind::Coated;
      bsdf.coated = make_coated(color, material.coat.eta, material.coat.max_bounces, ggx, table, point.outgoing);
      break;
    }
    case MaterialKind::Principled:
      if constexpr (Kind != ShadingTier::Classic) {
        bsdf.kind = Bsdf::Kind::Principled;
        bsdf.principled =
            PrincipledLayers<Kind>(material.principled, view.textures, view.albedo_tables, point, wavelengths)
                .stack(color);
      }
      break;
    case MaterialKind::Mix:              // pick_material() never gives one
    case MaterialKind::Boundary: break;  // lives in a tree of its own and is never shaded
  }
  return bsdf;
}

}  // namespace sundog
