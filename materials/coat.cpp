#include "materials/coat.h"

#include <numeric>

#include "core/parallel.h"
#include "core/sobol.h"

namespace sundog {
namespace {

/// What one facet, drawn with `u`, lets through a dielectric surface and a layer of this optical thickness.
float entering_share(float eta, Ggx ggx, float thickness, Vec3 outgoing, Vec2 u) {
  const Vec3 normal = ggx.sample_visible_normal(outgoing, u), incoming = refract(outgoing, normal, eta);
  if (incoming.z >= 0) return 0;
  return (1 - fresnel_dielectric(dot(outgoing, normal), eta)) * ggx.unshadowed(outgoing, incoming) *
         std::exp(thickness / incoming.z);
}

/// The same for light that comes up through the layer and is reflected back down through it.
float returning_share(float eta, Ggx ggx, float thickness, Vec3 outgoing, Vec2 u) {
  const Vec3 normal = ggx.sample_visible_normal(outgoing, u), incoming = reflect(outgoing, normal);
  if (incoming.z <= 0) return 0;
  return fresnel_dielectric(dot(outgoing, normal), 1 / eta) * ggx.unshadowed(outgoing, incoming) *
         std::exp(-thickness / outgoing.z - thickness / incoming.z);
}

Vec3 direction_with(float cosine) { return {safe_sqrt(1 - cosine * cosine), 0, cosine}; }

}  // namespace

std::vector<float> tabulate_coat(float eta, float thickness, float alpha) {
  const Ggx ggx = make_ggx({alpha, alpha});
  const uint32_t facets = ggx.is_smooth() ? 1 : 256;
  constexpr uint32_t inner_samples = 16384;

  std::vector<float> row(coat_angles), returning(inner_samples);
  parallel_for(
      row.size(),
      [&](size_t column) {
        const Vec3 outgoing = direction_with(max(square(static_cast<float>(column) / (coat_angles - 1)), 1e-5f));
        double total = 0;
        for (uint32_t i = 0; i < facets; ++i) total += entering_share(eta, ggx, thickness, outgoing, sobol_point(i, 1));
        row[column] = static_cast<float>(total / facets);
      },
      4);
  parallel_for(
      inner_samples,
      [&](size_t i) {
        const Vec3 outgoing = direction_with(std::sqrt((static_cast<float>(i) + 0.5f) / inner_samples));
        returning[i] = returning_share(eta, ggx, thickness, outgoing, sobol_point(static_cast<uint32_t>(i), 2));
      },
      1024);
  row.push_back(static_cast<float>(std::accumulate(returning.begin(), returning.end(), 0.0) / inner_samples));
  return row;
}

}  // namespace sundog
