// The principled material: glTF 2.0's metallic-roughness model with Khronos's extensions.
//
// Each layer gets the light that those above it did not reflect, and rough lobes are scaled up by what masking took
// from them (Turquin 2019, "Practical multiple scattering compensation for microfacet models"). Both depend on the
// outgoing direction alone, which conserves energy exactly and gives up reciprocity.
#pragma once

#include "core/wavelengths.h"
#include "materials/principled_bsdf.h"
#include "materials/texture.h"
#include "materials/thin_film.h"

namespace sundog {

/// The meanings and ranges are glTF's. A roughness is perceptual: GGX's alpha is its square.
struct Principled {
  Textured<float> metallic, roughness;
  float ior;  ///< 0 makes the specular colour the reflectance itself, as specular-glossiness models need.
  Textured<float> specular;
  Textured<Rgb> specular_color;

  Textured<float> transmission;
  Rgb absorption;    ///< Inside a solid, per world unit.
  float dispersion;  ///< 20 over the Abbe number.

  Textured<float> clearcoat, clearcoat_roughness;
  float clearcoat_ior;
  uint32_t clearcoat_normal_map;
  float clearcoat_normal_scale;

  Textured<Rgb> sheen_color;
  Textured<float> sheen_roughness;

  float anisotropy, anisotropy_rotation;  ///< The rotation is in radians, from the tangent towards the bitangent.
  uint32_t anisotropy_map;                ///< Red and green give a direction, and blue scales the strength.

  Textured<float> iridescence;
  float film_ior, film_min_nanometres, film_max_nanometres;
  uint32_t film_map;  ///< Chooses between the two thicknesses. Without it, the second counts.

  Textured<float> diffuse_transmission;
  Textured<Rgb> diffuse_transmission_color;
  Textured<float> subsurface;  ///< The share of the diffuse light that walks under the surface.
  Rgb subsurface_radius;       ///< The mean free path there, in world units.

  bool passes_lamps;  ///< A solid lets the light of points and parallel lights straight through, as a thin wall does.
  bool is_solid;      ///< The surface bounds a volume, and refracts. Otherwise it is a thin wall.
  bool is_unlit;      ///< It shows its colour whatever the light, and scatters none.
  uint32_t glass_table;  ///< Set by tabulate_albedos().

  SUNDOG_HD bool refracts() const { return is_solid && transmission.value > 0 && ior > 0; }
  SUNDOG_HD bool is_layered() const {
    return transmission.value > 0 || clearcoat.value > 0 || !is_black(sheen_color.value) || anisotropy > 0 ||
           iridescence.value > 0 || diffuse_transmission.value > 0 || subsurface.value > 0;
  }
};

struct ShadingPoint {
  Vec2 uv{};
  Rgb vertex_color{1, 1, 1};
  Vec3 outgoing{};  ///< In the shading frame.
  bool is_outside = true;
  Vec2 second_uv{};
  Vec3 coat_normal{0, 0, 1};  ///< In the shading frame.
  /// A solid's index at the path's wavelength, over that of what surrounds it here. 0 stands for the material's own.
  float ior = 0;
  bool is_polished = false;  ///< Its roughness is taken to be 0.
  bool can_walk = false;     ///< Otherwise subsurface scattering is taken to be diffuse.
};

SUNDOG_HD float head_on_reflectance(float ior) { return square((ior - 1) / (ior + 1)); }

/// Works out the weights of the lobes from the top layer down.
template <ShadingTier Kind>
class PrincipledLayers {
 public:
  SUNDOG_HD PrincipledLayers(const Principled& material, Textures textures, Span<const Vec2> tables,
                             const ShadingPoint& point, const Wavelengths& wavelengths)
      : material_(material), textures_(textures), tables_(tables), point_(point), wavelengths_(wavelengths) {}

  SUNDOG_HD PrincipledBsdf stack(Spectrum color) {
    if (material_.is_unlit) return bsdf_;
    if (is_layered && material_.clearcoat.value > 0 && !is_within_solid()) add_coat();
    if (is_layered && !is_black(material_.sheen_color.value)) add_sheen();
    add_base(color);
    PrincipledBsdf::Chances& c = bsdf_.chances;
    const float total = c.diffuse + c.specular + c.through + c.sheen + c.coat + c.translucence + c.subsurface,
                scale = total > 1e-20f ? 1 / total : 0;
    c = {c.diffuse * scale, c.specular * scale,     c.through * scale,   c.sheen * scale,
         c.coat * scale,    c.translucence * scale, c.subsurface * scale};
    return bsdf_;
  }

 private:
  static constexpr bool is_layered = Kind == ShadingTier::Layered;

  /// Schlick's term for one kind of facet.
  struct Fresnel {
    Spectrum head_on, grazing;
  };

  template <class T>
  SUNDOG_HD T at(const Textured<T>& input) const {
    return value_at(input, textures_, point_.uv, point_.second_uv);
  }
  SUNDOG_HD float unit_at(const Textured<float>& input) const { return clamp(at(input), 0.0f, 1.0f); }
  SUNDOG_HD bool is_within_solid() const { return material_.refracts() && !point_.is_outside; }

  /// A faint reflection of a lamp can outshine the rest, so it is chosen more often than its share.
  SUNDOG_HD static float gloss_chance(float albedo) { return max(albedo, 0.5f * sqrtf(albedo)); }

  SUNDOG_HD Vec2 mirror_albedo(const Ggx& ggx, float cosine) const {
    return ggx.is_smooth() ? Vec2{1, schlick_weight(cosine)}
                           : AlbedoTable{tables_, mirror_table}.at(cosine, ggx.alpha.x);
  }

  SUNDOG_HD void add_coat() {
    const float weight = unit_at(material_.clearcoat), alpha = square(unit_at(material_.clearcoat_roughness));
    const float head_on = weight * head_on_reflectance(material_.clearcoat_ior);
    bsdf_.coat = {Spectrum::flat(head_on), Spectrum::flat(weight), make_ggx({alpha, alpha})};
    bsdf_.coat_normal = point_.coat_normal;
    const Vec2 mirror = mirror_albedo(bsdf_.coat.ggx, max(dot(point_.outgoing, point_.coat_normal), 1e-6f));
    const float albedo = head_on * mirror.x + (weight - head_on) * mirror.y;
    bsdf_.chances.coat = gloss_chance(albedo);
    left_ = max(1 - albedo, 0.0f);
  }

  SUNDOG_HD void add_sheen() {
    const Spectrum color = wavelengths_.reflectance(saturate(at(material_.sheen_color)));
    bsdf_.sheen_alpha = max(square(unit_at(material_.sheen_roughness)), min_sheen_alpha);
    const float albedo = AlbedoTable{tables_, sheen_table}.at(point_.outgoing.z, bsdf_.sheen_alpha).x * sheen_margin;
    // At grazing angles the lobe would return more than it gets.
    bsdf_.sheen = color * (left_ / max(albedo, 1.0f));
    bsdf_.chances.sheen = max_component(bsdf_.sheen) * albedo;
    left_ = max(left_ - bsdf_.chances.sheen, 0.0f);
  }

  SUNDOG_HD Ggx base_ggx() const {
    if (is_layered && point_.is_polished) return make_ggx({});
    const float alpha = square(unit_at(material_.roughness));
    if (!is_layered || material_.anisotropy == 0) return make_ggx({alpha, alpha});
    float strength = material_.anisotropy;
    if (material_.anisotropy_map != no_index)
      strength *= texture_value(textures_, material_.anisotropy_map, point_.uv, point_.second_uv).z;
    return make_ggx({mix(alpha, 1, square(min(strength, 1.0f))), alpha});
  }

  SUNDOG_HD bool is_anisotropic() const {
    return is_layered && bsdf_.specular.ggx.alpha.x != bsdf_.specular.ggx.alpha.y;
  }

  /// A film is evaluated once, at the mean angle to the facets, so that its albedo is known.
  SUNDOG_HD void add_film(float weight, float mean_schlick, Fresnel& metal, Fresnel& dielectric) const {
    const float cosine = 1 - powf(max(mean_schlick, 1e-30f), 0.2f);
    const float nanometres =
        mix(material_.film_min_nanometres, material_.film_max_nanometres, at(Textured<float>{1, material_.film_map}));
    const auto covered = [&](const Fresnel& base) {
      const Spectrum film = film_reflectance(cosine, material_.film_ior, nanometres, base.head_on, wavelengths_);
      return Fresnel{mix(base.head_on, film, weight), mix(base.grazing, film, weight)};
    };
    metal = covered(metal);
    dielectric = covered(dielectric);
  }

  /// Adds `weight` times a lobe to the specular one, and returns the lobe's own albedo. Light that masking stops is
  /// reflected again, and loses the same share each time.
  SUNDOG_HD Spectrum add_specular(float weight, const Fresnel& fresnel, Vec2 mirror) {
    const Spectrum mean = mix(fresnel.head_on, fresnel.grazing, mirror.y / mirror.x);
    const Spectrum gain = Spectrum::flat(1) / (Spectrum::flat(1) - mean * (1 - mirror.x));
    bsdf_.specular.head_on += fresnel.head_on * gain * weight;
    bsdf_.specular.grazing += fresnel.grazing * gain * weight;
    return mean * gain * mirror.x;
  }

  SUNDOG_HD void add_base(Spectrum color) {
    const Ggx ggx = bsdf_.specular.ggx = base_ggx();
    const Vec2 mirror = is_anisotropic()
                            ? integrate_mirror_facets(ggx, point_.outgoing, anisotropic_facets) * facets_margin
                            : mirror_albedo(ggx, point_.outgoing.z);
    const float metallic = unit_at(material_.metallic), specular = unit_at(material_.specular);
    const Rgb tint = at(material_.specular_color);
    Fresnel metal{color, Spectrum::flat(1)};
    Fresnel dielectric{saturate(wavelengths_.unbounded(tint) * head_on_reflectance(material_.ior)) * specular,
                       Spectrum::flat(specular)};
    const float film = is_layered && material_.iridescence.value > 0 ? unit_at(material_.iridescence) : 0;
    if (film > 0) add_film(film, mirror.y / mirror.x, metal, dielectric);

    const float transmission = is_layered && material_.transmission.value > 0 ? unit_at(material_.transmission) : 0;
    const float of_metal = left_ * metallic, of_dielectric = left_ * (1 - metallic);
    const float of_clear = of_dielectric * transmission;
    // Plain glass has the true Fresnel term. So has any from inside or in another, where light can be totally
    // reflected.
    const bool is_solid = is_layered && material_.refracts();
    const bool is_plain_glass = is_solid && (!point_.is_outside || (point_.ior > 0 && point_.ior < 1) ||
                                             (specular == 1 && tint == splat(1.0f) && film == 0));
    const float of_schlick = is_plain_glass ? of_dielectric - of_clear : of_dielectric;
    const float metal_albedo = max_component(add_specular(of_metal, metal, mirror));
    const float albedo = min(max_component(add_specular(of_schlick, dielectric, mirror)), 1.0f);
    bsdf_.chances.specular = gloss_chance(of_metal * metal_albedo + of_schlick * albedo);

    add_diffuse(color, (of_dielectric - of_clear) * (1 - albedo));
    if (of_clear == 0) return;
    if (is_solid) {
      add_glass(color, is_plain_glass ? of_clear : of_clear * (1 - albedo), is_plain_glass);
    } else {
      bsdf_.transmission = color * (of_clear * (1 - albedo) / mirror.x);
      bsdf_.chances.through = max_component(bsdf_.transmission) * mirror.x;
    }
  }

  SUNDOG_HD void add_diffuse(Spectrum color, float weight) {
    if (is_layered && material_.diffuse_transmission.value > 0) {
      const float through = weight * unit_at(material_.diffuse_transmission);
      bsdf_.translucence = wavelengths_.reflectance(saturate(at(material_.diffuse_transmission_color))) * through;
      bsdf_.chances.translucence = max_component(bsdf_.translucence);
      weight -= through;
    }
    if (is_layered && point_.can_walk && material_.subsurface.value > 0) {
      bsdf_.chances.subsurface = bsdf_.subsurface = weight * unit_at(material_.subsurface);
      weight -= bsdf_.subsurface;
    }
    bsdf_.diffuse = color * weight;
    bsdf_.chances.diffuse = max_component(bsdf_.diffuse);
  }

  SUNDOG_HD void add_glass(Spectrum color, float weight, bool reflects) {
    const float ior = point_.ior > 0 ? point_.ior : material_.ior;
    const DielectricBsdf glass{point_.is_outside ? ior : 1 / ior, bsdf_.specular.ggx, Spectrum{}};
    const float fresnel = fresnel_dielectric(point_.outgoing.z, glass.eta);
    const AlbedoTable table{tables_, material_.glass_table + (point_.is_outside ? 0 : AlbedoTable::size)};
    const Vec2 albedo =
        glass.is_specular() ? Vec2{fresnel, 1 - fresnel}
        : is_anisotropic() || point_.ior > 0
            ? integrate_glass_facets(glass.ggx, point_.outgoing, glass.eta, anisotropic_facets) * facets_margin
            : table.at(point_.outgoing.z, glass.ggx.alpha.x);
    const float scale = weight / max(reflects ? albedo.x + albedo.y : albedo.y, 0.01f);
    bsdf_.eta = glass.eta;
    bsdf_.transmission = color * scale;
    bsdf_.glass_reflection = reflects ? scale : 0;
    bsdf_.chances.through = weight;
  }

  const Principled& material_;
  Textures textures_;
  Span<const Vec2> tables_;
  const ShadingPoint& point_;
  const Wavelengths& wavelengths_;
  PrincipledBsdf bsdf_{};
  float left_ = 1;  ///< The share of the light that has come through the layers so far.
};

}  // namespace sundog
