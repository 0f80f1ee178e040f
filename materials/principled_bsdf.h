// The lobes of the principled material at one point, for one outgoing direction. Their weights already hold the
// layering and the light that facets scatter more than once.
#pragma once

#include "materials/ggx_albedo.h"
#include "materials/lobes.h"

namespace sundog {

/// How much of the materials a kernel is compiled with. A scene gets the least that covers its own.
enum class ShadingTier : uint8_t {
  /// Without principled and mixed materials, the vertices' extras, textures that are not plain, and a light tree.
  Classic,
  MetalRough,  ///< With those; opaque, isotropic and without layers.
  Layered,
};

constexpr float min_sheen_alpha = 0.01f;

/// Times the incoming cosine. The fibres are those of Estevez and Kulla 2017, "Production Friendly Microfacet Sheen
/// BRDF", and the visibility is that of Neubelt and Pettineo 2013.
SUNDOG_HD float sheen_lobe(float alpha, Vec3 outgoing, Vec3 incoming) {
  const float sine2 = max(1 - square(normalize(outgoing + incoming).z), 1e-12f);
  const float density = (2 + 1 / alpha) * powf(sine2, 0.5f / alpha) * (inverse_pi / 2);
  return density * incoming.z / (4 * (incoming.z + outgoing.z - incoming.z * outgoing.z));
}

/// GGX reflection with Schlick's Fresnel term.
struct SchlickBsdf {
  Spectrum head_on, grazing;
  Ggx ggx;

  SUNDOG_HD Spectrum fresnel(float cosine) const { return mix(head_on, grazing, schlick_weight(cosine)); }

  SUNDOG_HD BsdfValue evaluate(Vec3 outgoing, Vec3 incoming) const {
    if (incoming.z <= 0 || ggx.is_smooth()) return {};
    const Vec3 normal = normalize(outgoing + incoming);
    const float pdf = ggx.reflection_pdf(outgoing, normal);
    return {fresnel(dot(outgoing, normal)) * (pdf * ggx.unshadowed(outgoing, incoming)), pdf};
  }

  SUNDOG_HD Choice choose(Vec3 outgoing, Vec2 u) const {
    if (ggx.is_smooth()) return specular_choice(mirrored(outgoing), fresnel(outgoing.z));
    return reflection_choice(outgoing, ggx.sample_visible_normal(outgoing, u));
  }
};

struct PrincipledBsdf {
  /// Of choosing each lobe. They add up to 1, unless all is black.
  struct Chances {
    float diffuse, specular, through, sheen, coat, translucence, subsurface;
  };

  Spectrum diffuse;
  SchlickBsdf specular;
  /// Of light that crosses. A thin wall mirrors the specular lobe's shape to its far side; a solid refracts.
  Spectrum transmission;
  float eta;               ///< As in DielectricBsdf; 0 for a thin wall.
  float glass_reflection;  ///< Weighs a solid's own reflection.
  Spectrum sheen;
  float sheen_alpha;
  SchlickBsdf coat;
  Vec3 coat_normal;
  Spectrum translucence;  ///< Diffuse transmission.
  float subsurface;       ///< What enters the medium under the surface, which gives it its colour.
  Chances chances;

  template <ShadingTier Kind>
  SUNDOG_HD bool is_specular() const {
    const bool is_base_specular = chances.diffuse == 0 && specular.ggx.is_smooth();
    if (Kind != ShadingTier::Layered) return is_base_specular;
    return is_base_specular && chances.sheen + chances.translucence == 0 && (chances.coat == 0 || coat.ggx.is_smooth());
  }

  template <ShadingTier Kind>
  SUNDOG_HD BsdfValue evaluate(Vec3 outgoing, Vec3 incoming) const {
    BsdfValue total;
    const auto add = [&total](Spectrum value, float pdf, bool is_diffuse = false) {
      total = {total.value + value, total.pdf + pdf, is_diffuse ? total.diffuse + value : total.diffuse};
    };
    if (incoming.z > 0) {
      add(diffuse * (incoming.z * inverse_pi), chances.diffuse * incoming.z * inverse_pi, true);
      const BsdfValue reflected = specular.evaluate(outgoing, incoming);
      add(reflected.value, chances.specular * reflected.pdf);
    }
    if (Kind != ShadingTier::Layered) return total;

    if (chances.through > 0) {
      const BsdfValue through = eta > 0 ? glass().evaluate(outgoing, incoming)
                                        : wall().evaluate(outgoing, {incoming.x, incoming.y, -incoming.z});
      add(through.value * (incoming.z > 0 ? glass_reflection : 1), chances.through * through.pdf);
    }
    if (incoming.z <= 0) {
      add(translucence * (-incoming.z * inverse_pi), chances.translucence * -incoming.z * inverse_pi, true);
      return total;
    }
    if (chances.sheen > 0) add(sheen * sheen_lobe(sheen_alpha, outgoing, incoming), chances.sheen * cone_pdf(1), true);
    if (chances.coat > 0) {
      const Frame frame = frame_around(coat_normal);
      const BsdfValue reflected = coat.evaluate(above(frame, outgoing), frame.to_local(incoming));
      add(reflected.value, chances.coat * reflected.pdf);
    }
    return total;
  }

  template <ShadingTier Kind>
  SUNDOG_HD Choice choose(Vec3 outgoing, float u_lobe, Vec2 u) const {
    if (Kind == ShadingTier::Layered) {
      if (u_lobe < chances.through)
        return by_chance(choose_through(outgoing, min(u_lobe / chances.through, below_one), u), chances.through);
      if (u_lobe -= chances.through; u_lobe < chances.sheen) return {sample_cone(1, u)};
      if (u_lobe -= chances.sheen; u_lobe < chances.coat) return by_chance(choose_on_coat(outgoing, u), chances.coat);
      if (u_lobe -= chances.coat; u_lobe < chances.translucence) return {-sample_cosine_hemisphere(u)};
      if (u_lobe -= chances.translucence; u_lobe < chances.subsurface)
        return {{0, 0, -1}, true, Spectrum::flat(subsurface / chances.subsurface), true};
      u_lobe -= chances.subsurface;
    }
    if (u_lobe < chances.specular) return by_chance(specular.choose(outgoing, u), chances.specular);
    return chances.diffuse > 0 ? Choice{sample_cosine_hemisphere(u)} : Choice{};
  }

 private:
  SUNDOG_HD DielectricBsdf glass() const { return {eta, specular.ggx, transmission}; }
  SUNDOG_HD SchlickBsdf wall() const { return {transmission, transmission, specular.ggx}; }

  SUNDOG_HD static Vec3 above(const Frame& frame, Vec3 outgoing) {
    const Vec3 local = frame.to_local(outgoing);
    return {local.x, local.y, max(local.z, 1e-6f)};
  }

  SUNDOG_HD static Choice by_chance(Choice choice, float chance) {
    choice.specular_weight *= 1 / chance;
    return choice;
  }

  SUNDOG_HD Choice choose_through(Vec3 outgoing, float u_lobe, Vec2 u) const {
    Choice choice = eta > 0 ? glass().choose(outgoing, u_lobe, u) : wall().choose(outgoing, u);
    if (eta == 0) choice.incoming.z = -choice.incoming.z;
    if (choice.incoming.z > 0) choice.specular_weight *= glass_reflection;
    return choice;
  }

  SUNDOG_HD Choice choose_on_coat(Vec3 outgoing, Vec2 u) const {
    const Frame frame = frame_around(coat_normal);
    Choice choice = coat.choose(above(frame, outgoing), u);
    choice.incoming = frame.to_world(choice.incoming);
    return choice.incoming.z > 0 ? choice : Choice{};
  }
};

}  // namespace sundog
