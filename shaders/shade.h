// The stage at each vertex of a path: add the light that it ran into, aim a shadow ray, and scatter.
#pragma once

#include "shaders/arrival.h"

#include "shaders/film.h"
#include "shaders/light_sampling.h"
#include "shaders/sampler.h"
#include "shaders/scatter_point.h"
#include "volume/gloss.h"

namespace sundog {

/// Russian roulette spares paths with fewer scattering events than this.
constexpr uint32_t roulette_depth = 3;

/// The ray that brings a light's sample to a path, if the point scatters it so and the path then carries `value`.
template <class Point>
SUNDOG_HD ShadowRay shadow_from(const Point& point, const PathState& path, const LightSample& light,
                                const BsdfValue& scatter, Spectrum value) {
  if (light.is_delta && light.target == no_index && point.crosses(light.direction))
    value *= point.encounter().lamp_share;
  return shadow_towards(light, point.start(light.direction), {value, path.throughput.pixel},
                        point.key_towards(path.history.key, light.direction),
                        point.notes_towards(path.notes, light.direction, scatter.value, scatter.diffuse));
}

/// Moves a path on to the ray of a sample, with the weight of that already in `throughput`.
template <class Point>
SUNDOG_HD void follow(const RenderView& view, const Point& point, const BsdfSample& sample, Spectrum throughput,
                      float eta_scale, PathState& path) {
  const PathState before = path;
  const bool crosses = point.crosses(sample.incoming), is_specular = sample.pdf == 0;
  path = {point.start(sample.incoming),
          {sample.incoming, infinity},
          {throughput, before.throughput.pixel},
          {point.key_towards(before.history.key, sample.incoming), sample.pdf, eta_scale}};
  ++path.history.key.depth;
  if (!view.needs_notes()) return;
  static_cast<ShadowNotes&>(path.notes) =
      point.notes_towards(before.notes, sample.incoming, sample.weight, sample.diffuse);
  Route& route = path.notes.route;
  route.sees_background &= crosses && point.is_thin_glass() && is_black(sample.diffuse) && view.scene.has_panes;
  route.follows_shadow_ray = !is_specular || (crosses && route.follows_shadow_ray);
  if (sample.starts_walk) {
    path.history.key.medium = before.history.key.medium;
    point.begin_walk(view.scene, path);
  } else if (crosses && is_specular && point.encounter().kind == Encounter::Kind::Polished) {
    // To the lights, this is still the ray from the last vertex.
    path.history.scatter_pdf = before.history.scatter_pdf;
    path.notes.behind = before.notes.behind + length(point.position() - before.start.origin);
    route = before.notes.route;
  }
}

/// Next-event estimation. False if the light can add nothing, or if `plays_roulette` and it has lost.
template <Media Kind = Media::Rich, class Point>
SUNDOG_HD bool aim_at_light(const SceneView& scene, const PathState& path, const Point& point, const VertexRandoms& u,
                            ShadowRay& shadow, bool plays_roulette = false) {
  if (!point.can_sample_lights()) return false;
  const LightSample light = sample_light<Kind>(scene, point.position(), u.light_choice, u.light_point, u.fire_cell);
  if (is_black(light.radiance)) return false;
  const BsdfValue scatter = point.evaluate(light.direction);
  if (is_black(scatter.value)) return false;

  const float compared_pdf = Kind == Media::Rich && light.fire_pdf > 0 ? light.fire_pdf : light.pdf;
  const float chance = plays_roulette ? point.shadow_ray_chance(scatter.pdf) : 1;
  if (u.lobe >= chance) return false;  // a medium has no lobes to choose
  const float weight = (light.is_delta ? 1 : mis_weight(compared_pdf, scatter.pdf)) / (light.pdf * chance);
  shadow = shadow_from(point, path, light, scatter, path.throughput.value * scatter.value * (light.radiance * weight));
  return !is_black(shadow.light.value);
}

/// Moves the path on to its next ray. False if it ends here.
template <class Point>
SUNDOG_HD bool scatter(const RenderView& view, const Point& point, const VertexRandoms& u, PathState& path) {
  const BsdfSample sample = point.sample(u.lobe, u.direction);
  Spectrum throughput = path.throughput.value * sample.weight;
  if (is_black(throughput)) return false;
  if constexpr (is_checked_build) check(is_finite(throughput) && is_finite(sample.incoming), Check::NotFinite);
  const float eta_scale = path.history.eta_scale * square(sample.eta);
  // The square root keeps more dim paths, which interiors repay with less noise at equal time.
  const float survival = sqrtf(max_component(abs(throughput)) * eta_scale);
  if (path.history.key.depth + 1U >= roulette_depth && survival < 1) {
    if (u.roulette >= survival) return false;
    throughput *= 1 / survival;
  }
  follow(view, point, sample, throughput, eta_scale, path);
  return true;
}

/// Calls cast(shadow ray) at most once. Returns whether the path goes on.
template <Media Kind = Media::Rich, ShadingTier Surfaces = ShadingTier::Layered, class Cast>
SUNDOG_HD bool shade(const RenderView& view, PathState& path, const Hit& hit, Cast cast) {
  ScatterPointFor<Surfaces> point;
  if (!arrive<Kind>(view, path, hit, point)) return false;
  const VertexRandoms u = draw_vertex_randoms(view, path);
  const bool plays_roulette = !view.has_first_sampler && path.history.key.depth > 0;
  if (ShadowRay shadow; aim_at_light<Kind>(view.scene, path, point, u, shadow, plays_roulette)) cast(shadow);
  if (!scatter(view, point, u, path)) return false;
  // The raymarcher's modes follow mirrors and glass, but light all else directly: the next ray only looks for lights.
  if (Kind == Media::Rich && view.mode != RenderMode::PathTrace && path.history.scatter_pdf > 0)
    path.history.key.depth = static_cast<uint16_t>(view.max_depth);
  return true;
}

}  // namespace sundog
