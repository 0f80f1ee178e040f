// Scattering at one surface point: a tagged union of the models in lobes.h, coat.h and principled_bsdf.h.
#pragma once

#include "materials/coat.h"
#include "materials/principled_bsdf.h"

namespace sundog {

struct Bsdf {
  enum class Kind : uint8_t { Lambert, Conductor, Dielectric, ThinDielectric, Coated, Principled };

  Kind kind;
  union {
    LambertBsdf lambert;
    ConductorBsdf conductor;
    DielectricBsdf dielectric;
    ThinDielectricBsdf thin;
    CoatedBsdf coated;
    PrincipledBsdf principled;
  };
};

struct BsdfSample {
  Vec3 incoming{};
  Spectrum weight{};   ///< Value over density; black when the path ends.
  float pdf = 0;       ///< Zero for a specular lobe.
  float eta = 1;       ///< The ratio of indices that the path crossed.
  Spectrum diffuse{};  ///< Of the weight.
  bool starts_walk = false;
};

/// True when evaluate() is always zero, so sampling lights is pointless.
template <ShadingTier Kind = ShadingTier::Layered>
SUNDOG_HD bool is_specular(const Bsdf& bsdf) {
  switch (bsdf.kind) {
    case Bsdf::Kind::Conductor: return bsdf.conductor.ggx.is_smooth();
    case Bsdf::Kind::Dielectric: return bsdf.dielectric.is_specular();
    case Bsdf::Kind::ThinDielectric: return true;
    case Bsdf::Kind::Principled: return Kind != ShadingTier::Classic && bsdf.principled.is_specular<Kind>();
    case Bsdf::Kind::Lambert:
    case Bsdf::Kind::Coated: break;
  }
  return false;
}

/// A BSDF in two rough numbers, for deciding how to sample it.
struct BsdfOutline {
  float albedo;
  float breadth;  ///< The share that is scattered widely: 1 for a matte surface and 0 for a mirror.
};

SUNDOG_HD float breadth_of(const Ggx& ggx) { return smoothstep(0.02f, 0.5f, min(ggx.alpha.x, ggx.alpha.y)); }

template <ShadingTier Kind = ShadingTier::Layered>
SUNDOG_HD BsdfOutline outline(const Bsdf& bsdf) {
  switch (bsdf.kind) {
    case Bsdf::Kind::Lambert: return {average(bsdf.lambert.reflectance + bsdf.lambert.transmittance), 1};
    case Bsdf::Kind::Conductor: return {0.8f, breadth_of(bsdf.conductor.ggx)};
    case Bsdf::Kind::Dielectric: return {1, bsdf.dielectric.is_specular() ? 0 : breadth_of(bsdf.dielectric.ggx) / 2};
    case Bsdf::Kind::Coated: {
      const CoatedBsdf& coated = bsdf.coated;
      return {madd(average(coated.base), 0.85f, 0.05f), mix(1, breadth_of(coated.ggx), coated.coat_chance)};
    }
    case Bsdf::Kind::Principled:
      if constexpr (Kind != ShadingTier::Classic) {
        const PrincipledBsdf& own = bsdf.principled;
        const PrincipledBsdf::Chances& chances = own.chances;
        return {average(own.diffuse + own.specular.head_on + own.transmission + own.coat.head_on + own.translucence) +
                    chances.sheen + own.subsurface + 0.01f,
                madd(chances.specular + chances.through / 2, breadth_of(own.specular.ggx),
                     chances.diffuse + chances.sheen + chances.translucence)};
      }
    case Bsdf::Kind::ThinDielectric: break;
  }
  return {1, 0};
}

/// The ratio of indices that a path crosses if it goes on in that direction.
template <ShadingTier Kind = ShadingTier::Layered>
SUNDOG_HD float crossed_eta(const Bsdf& bsdf, Vec3 incoming) {
  if (incoming.z >= 0) return 1;
  if (Kind == ShadingTier::Layered && bsdf.kind == Bsdf::Kind::Principled && bsdf.principled.eta > 0)
    return bsdf.principled.eta;
  return bsdf.kind == Bsdf::Kind::Dielectric ? bsdf.dielectric.eta : 1;
}

/// The value, and the density with which sample() gives this direction.
template <ShadingTier Kind = ShadingTier::Layered>
SUNDOG_HD BsdfValue evaluate(const Bsdf& bsdf, Vec3 outgoing, Vec3 incoming) {
  switch (bsdf.kind) {
    case Bsdf::Kind::Lambert: return bsdf.lambert.evaluate(outgoing, incoming);
    case Bsdf::Kind::Conductor: return bsdf.conductor.evaluate(outgoing, incoming);
    case Bsdf::Kind::Dielectric: return bsdf.dielectric.evaluate(outgoing, incoming);
    case Bsdf::Kind::Coated: return bsdf.coated.evaluate(outgoing, incoming);
    case Bsdf::Kind::Principled:
      if constexpr (Kind != ShadingTier::Classic) return bsdf.principled.evaluate<Kind>(outgoing, incoming);
      break;
    case Bsdf::Kind::ThinDielectric: break;
  }
  return {};
}

template <ShadingTier Kind = ShadingTier::Layered>
SUNDOG_HD Choice choose(const Bsdf& bsdf, Vec3 outgoing, float u_lobe, Vec2 u) {
  switch (bsdf.kind) {
    case Bsdf::Kind::Lambert: return bsdf.lambert.choose(outgoing, u_lobe, u);
    case Bsdf::Kind::Conductor: return bsdf.conductor.choose(outgoing, u_lobe, u);
    case Bsdf::Kind::Dielectric: return bsdf.dielectric.choose(outgoing, u_lobe, u);
    case Bsdf::Kind::ThinDielectric: return bsdf.thin.choose(outgoing, u_lobe, u);
    case Bsdf::Kind::Coated: return bsdf.coated.choose(outgoing, u_lobe, u);
    case Bsdf::Kind::Principled:
      if constexpr (Kind != ShadingTier::Classic) return bsdf.principled.choose<Kind>(outgoing, u_lobe, u);
  }
  return {};
}

/// evaluated(incoming) gives the value of a choice that is not specular.
template <class Evaluate>
SUNDOG_HD BsdfSample weigh_choice(const Choice& choice, float eta, const Evaluate& evaluated) {
  if (choice.incoming.z == 0) return {};
  if (choice.is_specular)
    return {choice.incoming,   choice.specular_weight, 0, eta, choice.starts_walk ? choice.specular_weight : Spectrum{},
            choice.starts_walk};
  const auto [value, pdf, diffuse] = evaluated(choice.incoming);
  if constexpr (is_checked_build) check(is_finite(value) && is_finite(pdf), Check::NotFinite);
  if (!(pdf > 1e-20f)) return {};
  return {choice.incoming, value * (1 / pdf), pdf, eta, diffuse * (1 / pdf)};
}

template <ShadingTier Kind = ShadingTier::Layered>
SUNDOG_HD BsdfSample sample(const Bsdf& bsdf, Vec3 outgoing, float u_lobe, Vec2 u) {
  const Choice choice = choose<Kind>(bsdf, outgoing, u_lobe, u);
  return weigh_choice(choice, crossed_eta<Kind>(bsdf, choice.incoming),
                      [&](Vec3 incoming) { return evaluate<Kind>(bsdf, outgoing, incoming); });
}

}  // namespace sundog
