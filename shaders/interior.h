// Solids inside one another: Schmidt and Budge 2002, "Simple Nested Dielectrics in Ray Traced Images".
#pragma once

#include "shaders/crossings.h"
#include "shaders/sampler.h"

namespace sundog {

/// The material that fills the space, or no_index for the air.
SUNDOG_HD uint32_t filling_of(const SceneView& scene, Interior interior) {
  const Span<const Material> materials = scene.materials.materials;
  uint32_t best = interior.innermost();
  SUNDOG_NO_UNROLL
  while (!(interior = interior.outer()).empty()) {
    if (materials[interior.innermost()].priority > materials[best].priority) best = interior.innermost();
  }
  return best;
}

/// Beer's law. A ray without end has missed its way out, and is not dimmed. The colour is lifted and not the rate,
/// whose strong channels would spill into a clear one.
SUNDOG_HD Spectrum passed_in_solid(const SceneView& scene, uint32_t filling, float distance) {
  if (filling == no_index || distance == infinity) return Spectrum::flat(1);
  const Material& material = scene.materials.materials[filling];
  if (material.kind != MaterialKind::Principled) return Spectrum::flat(1);
  return scene.exposure.wavelengths.reflectance(exp(material.principled.absorption * -distance));
}

/// What lies on the two sides of a surface that a ray meets.
struct SolidInterface {
  Interior beyond;
  uint32_t near = no_index, far = no_index;  ///< Their fillings.
};

SUNDOG_HD SolidInterface interface_at(const SceneView& scene, Interior interior, const ShapeRecord& shape, bool enters,
                                      uint32_t second_crossing = no_index) {
  Interior beyond = interior;
  if (shape.is_container) {
    beyond = interior.crossed(shape.solid, enters);
  }
  // A path may start inside, or come in by a gap. That is the only way to be in an open shape.
  if (shape.solid != no_index && !enters && beyond.bits == interior.bits)
    interior = interior.crossed(shape.solid, true);
  if (second_crossing != no_index) beyond = beyond.crossed(second_crossing / 2, second_crossing % 2 == 1);
  return {beyond, filling_of(scene, interior), filling_of(scene, beyond)};
}

SUNDOG_HD bool disperses(const Material& material, const Wavelengths& wavelengths) {
  return material.kind == MaterialKind::Principled ? material.principled.dispersion > 0
                                                   : wavelengths.are_in_use() && material.eta_spectrum != no_index;
}

/// Dispersion follows one wavelength. The path keeps one of its channels, chosen by their strength, which in RGB stands
/// for a band of wavelengths. With the same `u`, doing so again changes nothing.
SUNDOG_HD float dispersed_index(const Material& material, const Wavelengths& wavelengths, Spectrum& throughput,
                                Vec2 u) {
  const Spectrum strength = abs(throughput);
  const float pick = u.x * sum(strength);
  const int channel = pick < strength[0] ? 0 : pick < strength[0] + strength[1] || strength[2] == 0 ? 1 : 2;
  throughput = to_spectrum(unit_vector(channel)) * copysignf(sum(strength), throughput[channel]);
  if (material.kind != MaterialKind::Principled)
    return clamp(wavelengths.unbounded(splat(material.ior()), material.eta_spectrum)[channel], 0.01f, 100.0f);
  const float nanometres = wavelengths.are_in_use()
                               ? wavelengths.nanometres()[channel]
                               : mix(Vec3{575, 490, 420}[channel], Vec3{655, 590, 500}[channel], u.y);
  return dispersed_ior(material.ior(), material.principled.dispersion, nanometres);
}

/// ShadingPoint::ior, for a surface of the material `own` between two fillings.
SUNDOG_HD float relative_index(const RenderView& view, PathState& path, uint32_t own, uint32_t inside,
                               uint32_t outside) {
  const Span<const Material> materials = view.scene.materials.materials;
  const Wavelengths& wavelengths = view.scene.exposure.wavelengths;
  if (inside == own && outside == no_index && !disperses(materials[own], wavelengths)) return 0;
  const uint32_t seed = hash(pixel_seed(view, path.throughput.pixel, {}, Purpose::Vertex));
  float ratio = 1;
  SUNDOG_NO_UNROLL
  for (int side = 0; side < 2; ++side) {
    const uint32_t filling = side == 0 ? inside : outside;
    if (filling == no_index) continue;
    const Material& material = materials[filling];
    const float index = disperses(material, wavelengths) ? dispersed_index(material, wavelengths, path.throughput.value,
                                                                           sobol_point(path.history.key.sample, seed))
                                                         : material.ior();
    ratio = side == 0 ? index : ratio / index;
  }
  return ratio;
}

/// A ray finds only one of two faces in the same place, as where a drink touches its glass, or that stands on a table.
/// This looks for the other. If that is no solid's, it takes the hit's place.
SUNDOG_HD void resolve_contact(const RenderView& view, PathState& path, Hit& hit) {
  const SceneView& scene = view.scene;
  if (!is_on_mesh(scene, hit) || !scene.shapes[shape_of(scene, hit)].is_container) return;
  Ray ray = path.ray();
  const Surface own = surface_at<Detail::Geometry>(scene, scene.surfaces, ray, hit);
  const float cosine = dot(ray.direction, own.normal);
  ray.t_min = hit.t * below_one;
  ray.t_max = hit.t + hit_uncertainty(hit.t, own, cosine);
  const Hit other = traverse<Query::Closest>(scene.surfaces, ray, {path.start.source, own.number},
                                             AlphaFilter{&scene, &path.throughput.pixel});
  if (!other.found()) return;
  const ShapeRecord& shape = scene.shapes[shape_of(scene, other)];
  const bool enters = dot(ray.direction, surface_at<Detail::Geometry>(scene, scene.surfaces, ray, other).normal) < 0;
  if (!shape.is_container) {
    if (!scene.materials.materials[shape.appearance.material].is_solid()) hit = other;
  } else if (shape_of(scene, other) != own.shape || enters != (cosine < 0)) {  // and so no neighbour across an edge
    path.notes.second_crossing = 2 * shape.solid + (enters ? 1 : 0);
  }
}

}  // namespace sundog
