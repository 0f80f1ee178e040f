// The scattering models. Directions point away from the surface, in a frame where outgoing.z is positive.
//
// Each model has evaluate(), which leaves out specular lobes, and choose(), which picks an incoming direction.
#pragma once

#include "core/spectrum.h"
#include "materials/microfacet.h"

namespace sundog {

struct BsdfValue {
  Spectrum value{};  ///< The BSDF times the cosine of the incoming direction.
  float pdf = 0;
  Spectrum diffuse{};  ///< The part of the value that the light passes count as diffuse.
};

struct Choice {
  Vec3 incoming{};  ///< Zero when the path is absorbed.
  bool is_specular = false;
  Spectrum specular_weight{};
  bool starts_walk = false;  ///< It enters the medium under the surface.
};

SUNDOG_HD Choice specular_choice(Vec3 incoming, Spectrum weight) { return {incoming, true, weight}; }
SUNDOG_HD Vec3 mirrored(Vec3 outgoing) { return {-outgoing.x, -outgoing.y, outgoing.z}; }

/// A reflection that ends up below the surface is lost.
SUNDOG_HD Choice reflection_choice(Vec3 outgoing, Vec3 normal) {
  const Vec3 incoming = reflect(outgoing, normal);
  return incoming.z > 0 ? Choice{incoming} : Choice{};
}

struct LambertBsdf {
  Spectrum reflectance, transmittance;

  SUNDOG_HD float reflection_chance() const {
    const float through = max_component(transmittance);
    return through > 0 ? 1 - through / (through + max_component(reflectance)) : 1;
  }

  SUNDOG_HD BsdfValue evaluate(Vec3 /*outgoing*/, Vec3 incoming) const {
    const float cosine_pdf = fabsf(incoming.z) * inverse_pi, chance = reflection_chance();
    const Spectrum value = (incoming.z > 0 ? reflectance : transmittance) * cosine_pdf;
    return {value, (incoming.z > 0 ? chance : 1 - chance) * cosine_pdf, value};
  }

  SUNDOG_HD Choice choose(Vec3 /*outgoing*/, float u_lobe, Vec2 u) const {
    const Vec3 direction = sample_cosine_hemisphere(u);
    return {u_lobe < reflection_chance() ? direction : -direction};
  }
};

struct ConductorBsdf {
  Spectrum eta, k;
  Ggx ggx;

  SUNDOG_HD Spectrum fresnel(float cosine) const {
    return Spectrum::from_channels([&](int channel) { return fresnel_conductor(cosine, eta[channel], k[channel]); });
  }

  SUNDOG_HD BsdfValue evaluate(Vec3 outgoing, Vec3 incoming) const {
    if (incoming.z <= 0 || ggx.is_smooth()) return {};
    const Vec3 normal = normalize(outgoing + incoming);
    const float pdf = ggx.reflection_pdf(outgoing, normal);
    return {fresnel(dot(outgoing, normal)) * (pdf * ggx.unshadowed(outgoing, incoming)), pdf};
  }

  SUNDOG_HD Choice choose(Vec3 outgoing, float /*u_lobe*/, Vec2 u) const {
    if (ggx.is_smooth()) return specular_choice(mirrored(outgoing), fresnel(outgoing.z));
    return reflection_choice(outgoing, ggx.sample_visible_normal(outgoing, u));
  }
};

/// Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces". Radiance that crosses is scaled by
/// 1 / eta^2.
struct DielectricBsdf {
  float eta;  ///< The far side's index over the viewer's side's.
  Ggx ggx;
  Spectrum tint;  ///< Of each refraction.

  /// Between equal indices the facets have no effect, and the half vector is undefined.
  SUNDOG_HD bool is_specular() const { return ggx.is_smooth() || fabsf(eta - 1) < 1e-3f; }

  SUNDOG_HD BsdfValue evaluate(Vec3 outgoing, Vec3 incoming) const {
    if (is_specular() || incoming.z == 0) return {};
    const bool reflects = incoming.z > 0;
    Vec3 normal = normalize(madd(incoming, reflects ? 1 : eta, outgoing));
    if (normal.z < 0) normal = -normal;
    const float cosine_out = dot(outgoing, normal), cosine_in = dot(incoming, normal);
    if (!(cosine_out > 0 && cosine_in * incoming.z > 0)) return {};

    const float fresnel = fresnel_dielectric(cosine_out, eta), unshadowed = ggx.unshadowed(outgoing, incoming);
    const float facet_pdf = ggx.reflection_pdf(outgoing, normal);
    if (reflects) return {Spectrum::flat(fresnel * facet_pdf * unshadowed), fresnel * facet_pdf};
    const float pdf = (1 - fresnel) * facet_pdf * 4 * cosine_out * -cosine_in / square(cosine_in + cosine_out / eta);
    return {tint * (pdf * unshadowed / (eta * eta)), pdf};
  }

  SUNDOG_HD Choice choose(Vec3 outgoing, float u_lobe, Vec2 u) const {
    const Vec3 normal = is_specular() ? Vec3{0, 0, 1} : ggx.sample_visible_normal(outgoing, u);
    if (u_lobe < fresnel_dielectric(max(dot(outgoing, normal), 0.0f), eta)) {
      return is_specular() ? specular_choice(mirrored(outgoing), Spectrum::flat(1))
                           : reflection_choice(outgoing, normal);
    }
    const Vec3 incoming = refract(outgoing, normal, eta);
    if (is_specular()) return specular_choice(incoming, tint * (1 / (eta * eta)));
    return incoming.z < 0 ? Choice{incoming} : Choice{};
  }
};

/// A pane of glass without thickness, with all its inner reflections.
struct ThinDielectricBsdf {
  float eta;

  SUNDOG_HD Choice choose(Vec3 outgoing, float u_lobe, Vec2 /*u*/) const {
    const float fresnel = fresnel_dielectric(outgoing.z, eta);
    return specular_choice(u_lobe < 2 * fresnel / (1 + fresnel) ? mirrored(outgoing) : -outgoing, Spectrum::flat(1));
  }
};

}  // namespace sundog
