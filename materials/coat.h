// A Lambertian base under a dielectric coat.
//
// The base forgets where light came from, so all bounces between base and coat sum to a geometric series:
//   f = f_coat + T(out) T(in) base / (pi eta^2 (1 - base R)),
// where T is what the coat lets in from a direction, and R what it sends back down of diffuse light. Both include the
// layer's absorption and are tabulated from the coat's own BSDF.
#pragma once

#include <vector>

#include "materials/lobes.h"

namespace sundog {

/// A row holds T at evenly spaced square roots of the cosine, followed by R.
constexpr int coat_angles = 48, coat_row_size = coat_angles + 1;

/// One row for a fixed roughness, or several at evenly spaced square roots of alpha from 0 to 1.
struct CoatTable {
  const float* values;
  int rows;

  SUNDOG_HD float transmittance(float cosine, float alpha) const {
    const float position = sqrtf(min(cosine, 1.0f)) * (coat_angles - 1);
    const int column = min(static_cast<int>(position), coat_angles - 2);
    return mix(at(column, alpha), at(column + 1, alpha), position - static_cast<float>(column));
  }

  SUNDOG_HD float inner_reflectance(float alpha) const { return at(coat_angles, alpha); }

  SUNDOG_HD float at(int column, float alpha) const {
    if (rows == 1) return values[column];
    const float position = sqrtf(min(alpha, 1.0f)) * static_cast<float>(rows - 1);
    const int row = min(static_cast<int>(position), rows - 2), index = row * coat_row_size + column;
    return mix(values[index], values[index + coat_row_size], position - static_cast<float>(row));
  }
};

/// One row of a CoatTable. `thickness` is the layer's optical depth.
std::vector<float> tabulate_coat(float eta, float thickness, float alpha);

struct CoatedBsdf {
  Spectrum base;  ///< Everything in the diffuse term but T(in) and pi.
  float eta;
  Ggx ggx;
  CoatTable table;
  float coat_chance;

  /// The roughness along the direction's azimuth.
  SUNDOG_HD float alpha_towards(Vec3 direction) const {
    const float x2 = madd(direction.x, direction.x, 1e-12f), y2 = madd(direction.y, direction.y, 1e-12f);
    return sqrtf(madd(x2, square(ggx.alpha.x), y2 * square(ggx.alpha.y)) / (x2 + y2));
  }

  SUNDOG_HD BsdfValue evaluate(Vec3 outgoing, Vec3 incoming) const {
    if (incoming.z <= 0) return {};
    const float cosine_pdf = incoming.z * inverse_pi;
    BsdfValue result{base * (table.transmittance(incoming.z, alpha_towards(incoming)) * cosine_pdf),
                     (1 - coat_chance) * cosine_pdf};
    result.diffuse = result.value;
    if (ggx.is_smooth()) return result;
    const Vec3 normal = normalize(outgoing + incoming);
    const float pdf = ggx.reflection_pdf(outgoing, normal);
    result.value +=
        Spectrum::flat(fresnel_dielectric(dot(outgoing, normal), eta) * pdf * ggx.unshadowed(outgoing, incoming));
    result.pdf = madd(coat_chance, pdf, result.pdf);
    return result;
  }

  SUNDOG_HD Choice choose(Vec3 outgoing, float u_lobe, Vec2 u) const {
    if (u_lobe >= coat_chance) return {sample_cosine_hemisphere(u)};
    if (!ggx.is_smooth()) return reflection_choice(outgoing, ggx.sample_visible_normal(outgoing, u));
    return specular_choice(mirrored(outgoing), Spectrum::flat(fresnel_dielectric(outgoing.z, eta) / coat_chance));
  }
};

/// `max_bounces`, if not zero, cuts the series short, as pbrt's "maxdepth" does.
SUNDOG_HD CoatedBsdf make_coated(Spectrum reflectance, float eta, uint32_t max_bounces, Ggx ggx, CoatTable table,
                                 Vec3 outgoing) {
  CoatedBsdf bsdf{Spectrum{}, eta, ggx, table, 0};
  const float entering = table.transmittance(outgoing.z, bsdf.alpha_towards(outgoing));
  const float returning = table.inner_reflectance(bsdf.alpha_towards({1, 1, 0}));
  const auto series = [=](int channel) {
    const float base = reflectance[channel], ratio = base * returning;
    return base * (1 - (max_bounces > 0 ? powf(ratio, static_cast<float>(max_bounces)) : 0)) / (1 - ratio);
  };
  bsdf.base = Spectrum::from_channels(series) * (entering / (eta * eta));
  // The coat gets at least a tenth of the samples, because what it reflects is often far brighter than the average.
  const float coat = fresnel_dielectric(outgoing.z, eta);
  bsdf.coat_chance = max(coat / max(coat + max_component(bsdf.base), 1e-6f), 0.1f);
  return bsdf;
}

}  // namespace sundog
