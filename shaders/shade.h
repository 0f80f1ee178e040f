// The stage at each vertex of a path: add the light that it ran into, aim a shadow ray, and scatter.
#pragma once

#include "shaders/isosurface_hit.h"

#include "shaders/film.h"
#include "shaders/light_sampling.h"
#include "shaders/sampler.h"
#include "shaders/scatter_point.h"
#include "volume/gloss.h"

namespace sundog {

/// Russian roulette spares paths with fewer scattering events than this.
constexpr uint32_t roulette_depth = 3;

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
  shadow = shadow_towards(light, point.start(light.direction),
                          {path.throughput.value * scatter.value * (light.radiance * weight), path.throughput.pixel},
                          point.key_towards(path.history.key, light.direction));
  return !is_black(shadow.light.value);
}

/// Moves the path on to its next ray. False if it ends here.
template <class Point>
SUNDOG_HD bool scatter(const Point& point, const VertexRandoms& u, PathState& path) {
  const BsdfSample sample = point.sample(u.lobe, u.direction);
  Spectrum throughput = path.throughput.value * sample.weight;
  if (is_black(throughput)) return false;
  if constexpr (is_checked_build) check(is_finite(throughput) && is_finite(sample.incoming), Check::NotFinite);
  PathHistory history{point.key_towards(path.history.key, sample.incoming), sample.pdf,
                      path.history.eta_scale * square(sample.eta)};
  // The square root keeps more dim paths, which interiors repay with less noise at equal time.
  const float survival = sqrtf(max_component(abs(throughput)) * history.eta_scale);
  if (++history.key.depth >= roulette_depth && survival < 1) {
    if (u.roulette >= survival) return false;
    throughput *= 1 / survival;
  }
  path = {point.start(sample.incoming), {sample.incoming, infinity}, {throughput, path.throughput.pixel}, history};
  return true;
}

/// What a principled solid does to the path that meets it, and the wavelength to refract there. Light that arrives at
/// its back has come through it.
SUNDOG_HD float meet_solid(const RenderView& view, const Principled& solid, bool is_leaving, float distance,
                           PathState& path) {
  if (is_leaving) path.throughput.value *= exp(to_spectrum(solid.absorption) * -distance);
  if (solid.dispersion == 0) return ShadingPoint{}.nanometres;
  const uint32_t seed = hash(pixel_seed(view, path.throughput.pixel, {}, Purpose::Vertex));
  return choose_wavelength(path.throughput.value, sobol_point(path.history.key.sample, seed));
}

SUNDOG_HD bool scatters_again(const RenderView& view, const PathState& path, const Hit& hit) {
  return hit.found() && path.history.key.depth < view.max_depth;
}

/// Returns the light that the path's ray runs into, and sets up the point if it scatters again. A solid absorbs
/// over `absorbing_length`.
template <Media Kind, ShadingTier Surfaces, class Share = WholeShare>
SUNDOG_HD Spectrum meet_hit(const RenderView& view, PathState& path, const Hit& hit, ScatterPointFor<Surfaces>& point,
                            float absorbing_length, Share share = {}) {
  const SceneView& scene = view.scene;
  const Ray ray = path.ray();
  const auto choice = [&](uint32_t salt) {
    return hash(pixel_seed(view, path.throughput.pixel, path.history.key, Purpose::Camera),
                salt ^ path.history.key.sample);
  };
  Spectrum found{};
  GlossyLayer layer;
  MediumProperties medium;
  if (hit.found() && hit.leaf == medium_collision) {
    const MediumView& own = scene.media[hit.instance];
    medium = own.properties;
    if (Kind == Media::Rich) {
      const float value = own.transfer.empty() ? 0 : grid_value(own.grid, own.world_to_grid.point(ray.at(hit.t)));
      medium.albedo *= own.color(value, ray.at(hit.t));
      layer = glossy_layer(own, ray.at(hit.t), value, ray.direction);
    }
    found = to_spectrum(medium.emission) * (Spectrum::flat(1) - to_spectrum(medium.albedo));
  }
  const bool is_glossy = Kind == Media::Rich && layer.chance > 0 && to_unit(choice(1U << 30)) < layer.chance;
  if (!hit.found()) {
    found = escaped_light(scene.lights, ray.direction, path.history.scatter_pdf, share);
  } else if (hit.leaf == medium_collision && !is_glossy) {
    point.set_medium(medium, ray.at(hit.t), ray.direction);
  } else {
    constexpr Detail detail = Surfaces == ShadingTier::Classic ? Detail::Attributes : Detail::Extras;
    const bool is_isosurface = Kind == Media::Rich && is_on_isosurface(hit);
    const Surface surface = is_glossy       ? Surface{.position = ray.at(hit.t),
                                                      .normal = layer.normal,
                                                      .smooth_normal = layer.normal,
                                                      .du = frame_around(layer.normal).x,
                                                      .color = medium.albedo,
                                                      .clearance = layer.thickness,
                                                      .shape = scene.media[hit.instance].gloss_shape,
                                                      .number = no_index}
                            : is_isosurface ? isosurface_at(scene, ray, hit, view.mode == RenderMode::Voxels)
                                            : surface_at<detail>(scene, scene.surfaces, ray, hit);
    if (scene.shapes[surface.shape].appearance.emits()) {  // isosurfaces are not among the lights
      found = is_isosurface ? to_spectrum(emitted(scene, surface, -ray.direction))
                            : surface_light(scene, ray, surface, path.history.scatter_pdf, share);
    }
    const Material& material = point.material_at(scene, surface, choice(~0U));
    float nanometres = ShadingPoint{}.nanometres;
    if (Surfaces != ShadingTier::Classic && material.kind == MaterialKind::Principled) {
      if (material.principled.is_unlit)
        found += to_spectrum(
            max(value_at(material.color, scene.materials.textures, surface.uv, surface.second_uv), splat(0.0f)) *
            surface.color);
      if (Surfaces == ShadingTier::Layered && material.principled.refracts())
        nanometres =
            meet_solid(view, material.principled, dot(ray.direction, surface.normal) > 0, absorbing_length, path);
    }
    if (scatters_again(view, path, hit)) point.set_surface(scene, material, surface, -ray.direction, nanometres);
  }
  return found;
}

/// Calls cast(shadow ray) at most once. Returns whether the path goes on.
template <Media Kind = Media::Rich, ShadingTier Surfaces = ShadingTier::Layered, class Cast>
SUNDOG_HD bool shade(const RenderView& view, PathState& path, const Hit& hit, Cast cast) {
  ScatterPointFor<Surfaces> point;
  const Spectrum found = meet_hit<Kind>(view, path, hit, point, hit.t);
  add_light(view, {path.throughput.value * found, path.throughput.pixel}, path.history.key.depth);
  if (!scatters_again(view, path, hit)) return false;

  const VertexRandoms u = draw_vertex_randoms(view, path);
  const bool plays_roulette = !view.has_first_sampler && path.history.key.depth > 0;
  if (ShadowRay shadow; aim_at_light<Kind>(view.scene, path, point, u, shadow, plays_roulette)) cast(shadow);
  if (!scatter(point, u, path)) return false;
  // The raymarcher's modes follow mirrors and glass, but light all else directly: the next ray only looks for lights.
  if (Kind == Media::Rich && view.mode != RenderMode::PathTrace && path.history.scatter_pdf > 0)
    path.history.key.depth = static_cast<uint16_t>(view.max_depth);
  return true;
}

}  // namespace sundog
