// Sampling lights, and the light that a path runs into. Densities are per solid angle and include the light's choice.
#pragma once

#include "shaders/surface.h"
#include "volume/fire.h"

namespace sundog {

struct LightSample {
  Vec3 direction{};
  Spectrum radiance{};  ///< Black if nothing was found.
  float pdf = 0;
  bool is_delta = false;  ///< No other strategy can find this light.
  bool is_at_infinity = false;
  Vec3 end{};  ///< Where a shadow ray stops, clear of the light's surface.
  uint32_t target = no_index;
  float fire_pdf = 0;  ///< For a point in a fire: the density to weigh against scattering.
  /// Of a light that paths can also start from: its radiance without any texture, averaged over the channels.
  /// That of a point or of parallel light is infinite.
  float nominal_radiance = 0;
  uint8_t group = 0;
};

/// Gives the share of a light that paths from the camera must find, by its nominal radiance and its distance.
struct WholeShare {
  SUNDOG_HD float operator()(float /*nominal_radiance*/, float /*distance*/) const { return 1; }
};

SUNDOG_HD Rgb emitted(const SceneView& scene, const Surface& surface, Vec3 outgoing) {
  const Emission& emission = scene.shapes[surface.shape].appearance.emission;
  if (!emission.is_two_sided && dot(outgoing, surface.normal) <= 0) return {};
  return max(value_at(emission.radiance, scene.materials.textures, surface.uv, surface.second_uv), splat(0.0f));
}

SUNDOG_HD Spectrum emitted_spectrum(const SceneView& scene, const Surface& surface, Vec3 outgoing) {
  return scene.exposure.wavelengths.unbounded(emitted(scene, surface, outgoing),
                                              scene.shapes[surface.shape].appearance.emission.spectrum);
}

/// 1 - cos of the half angle that a sphere subtends, or 0 if its far side may be seen too: from within or
/// from very near, or through its cut-outs.
SUNDOG_HD float sphere_cap_height(const Leaf& sphere, Vec3 from) {
  const Vec3 offset = sphere.center() - from;
  const float sine2 = square(sphere.radius()) / dot(offset, offset);
  return sine2 < 0.9999f && !(sphere.flags() & LeafFlag::filtered) ? sine2 / (1 + sqrtf(1 - sine2)) : 0;
}

/// Spheres are sampled within the cone that they fill, and by area from inside; triangles by area.
SUNDOG_HD float shape_pdf(const Light& light, Vec3 from, const Surface& surface) {
  const Leaf& leaf = light.leaf;
  float area = 0;
  if (light.kind == Light::Kind::Sphere) {
    if (const float height = sphere_cap_height(leaf, from); height > 0) return cone_pdf(height);
    area = 4 * pi * square(leaf.radius());
  } else {
    area = fabsf(dot(cross(leaf.corner(1) - leaf.corner(0), leaf.corner(2) - leaf.corner(0)), surface.normal)) / 2;
  }
  const Vec3 offset = surface.position - from;
  return dot(offset, offset) / (area * fabsf(dot(normalize(offset), surface.normal)));
}

SUNDOG_HD Vec3 sample_sphere_point(const Leaf& sphere, Vec3 from, Vec2 u) {
  const float height = sphere_cap_height(sphere, from), radius = sphere.radius();
  if (height == 0) return madd(sample_sphere(u), radius, sphere.center());
  // The angle at the centre, from the angle at the viewer; it keeps its precision for tiny spheres.
  const float drop = u.x * height, sine2 = drop * (2 - drop), sine2_max = height * (2 - height);
  const float cosine = sine2 * inverse_sqrt(sine2_max) + (1 - drop) * safe_sqrt(1 - sine2 / sine2_max);
  const Vec3 local = direction_at(safe_sqrt(1 - cosine * cosine), cosine, u.y);
  return madd(frame_around(normalize(from - sphere.center())).to_world(local), radius, sphere.center());
}

SUNDOG_HD LightSample sample_shape(const SceneView& scene, const Light& light, Vec3 from, Vec2 u) {
  const Leaf& leaf = light.leaf;
  const Appearance& appearance = scene.shapes[leaf.owner()].appearance;
  const bool is_sphere = light.kind == Light::Kind::Sphere;
  const Vec3 weights = sample_triangle(u), point = is_sphere ? sample_sphere_point(leaf, from, u) : Vec3{};
  Surface surface = surface_on_leaf<Detail::Geometry>(scene, leaf, weights, point);
  if (appearance.emission.radiance.texture != no_index || (leaf.flags() & LeafFlag::filtered)) {
    const Surface full = surface_on_leaf(scene, leaf, weights, point);
    surface.uv = full.uv;
    surface.second_uv = full.second_uv;
    surface.alpha = full.alpha;
  }
  const Vec3 direction = normalize_or(surface.position - from, {});
  const float alpha = appearance.is_invisible()
                          ? 1
                          : appearance.coverage(scene.materials.textures, surface.uv, surface.second_uv, surface.alpha);
  // Sampled by area, a sphere may hide the point from a viewer just outside it.
  const bool may_hide = is_sphere && sphere_cap_height(leaf, from) == 0;
  return {.direction = direction,
          .radiance = to_spectrum(emitted(scene, surface, -direction)) * alpha,
          .pdf = shape_pdf(light, from, surface),
          .is_delta = appearance.is_invisible() || (leaf.flags() & LeafFlag::shadowless) != 0,
          .end = leave(surface, -direction).origin,
          .target = may_hide ? no_index : surface.number + light.number_offset,
          .nominal_radiance = average(appearance.emission.radiance.value)};
}

/// The share of its intensity that a point has, at an angle from its axis.
SUNDOG_HD float spot_beam(const Light::Point& light, float cosine) {
  const float width = light.cos_full - light.cos_cutoff;
  return light.fade == SpotFade::Squared && width > 0 ? square(clamp((cosine - light.cos_cutoff) / width, 0.0f, 1.0f))
                                                      : smoothstep(light.cos_cutoff, light.cos_full, cosine);
}

SUNDOG_HD LightSample sample_point(const Light::Point& light, Vec3 from) {
  const Vec3 offset = light.position - from, direction = normalize_or(offset, {});
  const float beam = spot_beam(light, -dot(direction, light.direction));
  // The squared distance serves as the density, so that a point on the light is discarded like any other zero.
  return {.direction = direction,
          .radiance = to_spectrum(light.intensity) * beam,
          .pdf = dot(offset, offset),
          .is_delta = true,
          .end = light.position,
          .nominal_radiance = infinity};
}

SUNDOG_HD EnvironmentValue distant_disc(const Light::Distant& light) {
  const float height = light.cap_height;
  return {light.irradiance / (pi * height * (2 - height)), cone_pdf(height)};
}

SUNDOG_HD LightSample sample_distant(const Light::Distant& light, Vec2 u) {
  if (light.cap_height == 0)
    return {.direction = light.direction,
            .radiance = to_spectrum(light.irradiance),
            .pdf = 1,
            .is_delta = true,
            .is_at_infinity = true,
            .nominal_radiance = infinity};
  const EnvironmentValue disc = distant_disc(light);
  return {.direction = frame_around(light.direction).to_world(sample_cone(light.cap_height, u)),
          .radiance = to_spectrum(disc.radiance),
          .pdf = disc.pdf,
          .is_at_infinity = true,
          .nominal_radiance = average(disc.radiance)};
}

/// A fire is sampled by volume, so its density and radiance are both per unit length.
SUNDOG_HD LightSample sample_fire_light(const MediumView& medium, Vec3 from, float u_cell, Vec3 u_point,
                                        bool is_only_strategy, const Exposure& exposure) {
  const FirePoint point = is_only_strategy ? choose_fire_point_around(medium.fire, from, u_cell, u_point)
                                           : choose_fire_point(medium.fire, u_cell, u_point);
  const Vec3 end = point.position + (point.position - exposure.at_rest(medium.flow, point.position)),
             offset = end - from;
  return {.direction = normalize_or(offset, {}),
          .radiance = to_spectrum(emission_at(medium, point.position)),
          .pdf = point.pdf * dot(offset, offset),
          .end = end,
          .fire_pdf = medium.fire.inverse_area * dot(offset, offset)};
}

/// Of a light that is no shape.
SUNDOG_HD uint32_t spectrum_of(const LightsView& lights, const Light& light) {
  return light.kind == Light::Kind::Environment ? lights.environment.spectrum : light.spectrum;
}

/// `bin` is one of `scene.lights.choice`. `u_more` serves fire and the tree. `is_only_strategy` tells a fire that no
/// scattered ray will look for it too.
template <Media Kind>
SUNDOG_HD LightSample sample_chosen_light(const SceneView& scene, const BinSample& bin, Vec3 from, Vec2 u, float u_more,
                                          bool is_only_strategy = false) {
  const BinSample choice = scene.lights.resolve(bin, from, u_more);
  const Light light = scene.lights.at(choice.bin);
  LightSample sample;
  switch (light.kind) {
    case Light::Kind::Environment: {
      const auto [direction, value] = scene.lights.environment.sample(u);
      sample = {direction, to_spectrum(value.radiance), value.pdf, false, true};
      break;
    }
    case Light::Kind::Distant: sample = sample_distant(light.distant, u); break;
    case Light::Kind::Point: sample = sample_point(light.point, from); break;
    case Light::Kind::Triangle:
    case Light::Kind::Sphere:
      // The test lets a kernel for volumes alone leave the code out.
      if (!scene.lights.primitive_lights.empty()) sample = sample_shape(scene, light, from, u);
      break;
    case Light::Kind::Fire:
      if (Kind == Media::Rich)
        sample = sample_fire_light(scene.media[light.medium], from, u_more, {u.x, u.y, choice.offset}, is_only_strategy,
                                   scene.exposure);
      break;
  }
  sample.pdf *= choice.probability;
  // Each kind of light has given its colour. Lifting that here puts one copy of the code in a kernel.
  const bool is_shape = light.kind == Light::Kind::Triangle || light.kind == Light::Kind::Sphere;
  sample.radiance = scene.exposure.wavelengths.unbounded(
      to_rgb(sample.radiance),
      is_shape ? scene.shapes[light.leaf.owner()].appearance.emission.spectrum : spectrum_of(scene.lights, light));
  sample.group = is_shape ? LightGroups::in(scene.groups.of_shape, light.leaf.owner())
                          : LightGroups::in(scene.groups.of_light, choice.bin);
  return sample.pdf > 0 && is_finite(sample.pdf) ? sample : LightSample{};
}

/// Picks a light and a direction towards it.
template <Media Kind = Media::Rich>
SUNDOG_HD LightSample sample_light(const SceneView& scene, Vec3 from, float u_choice, Vec2 u, float u_more = 0.5f) {
  if (scene.lights.lights.empty()) return {};
  return sample_chosen_light<Kind>(scene, scene.lights.choice.sample(u_choice), from, u, u_more);
}

/// Picks among all bins but the key.
SUNDOG_HD BinSample choose_other_light(const LightsView& lights, float u) {
  const float key = lights.choice.probability(lights.key), place = u * (1 - key);
  BinSample choice = lights.choice.sample(min(place < lights.choice.cdf[lights.key] ? place : place + key, below_one));
  choice.probability = choice.bin == lights.key ? 0 : choice.probability / (1 - key);
  return choice;
}

/// The MIS weight of light that a path found by scattering with `scatter_pdf`, which is 0 if that was specular.
SUNDOG_HD float found_light_weight(float scatter_pdf, float light_pdf) {
  return scatter_pdf > 0 && is_finite(light_pdf) ? mis_weight(scatter_pdf, light_pdf) : 1;
}

/// What an emissive surface sends to the ray's origin, weighted against sampling it as a light.
template <class Share = WholeShare>
SUNDOG_HD Spectrum surface_light(const SceneView& scene, const Ray& ray, const Surface& surface, float scatter_pdf,
                                 Share share = {}, bool is_rgb = false) {
  const ShapeRecord& shape = scene.shapes[surface.shape];
  Spectrum radiance =
      is_rgb ? to_spectrum(emitted(scene, surface, -ray.direction)) : emitted_spectrum(scene, surface, -ray.direction);
  if (is_black(radiance)) return radiance;
  const uint32_t index = scene.lights.primitive_lights[surface.number + shape.light_offset];
  if (index == no_index) return radiance;
  radiance *= share(average(shape.appearance.emission.radiance.value), length(surface.position - ray.origin));
  if (!(scatter_pdf > 0)) return radiance;  // spares the climb through the tree
  const float pdf = shape_pdf(scene.lights.at(index), ray.origin, surface);
  return radiance * found_light_weight(scatter_pdf, scene.lights.probability(index, ray.origin) * pdf);
}

/// The same for a ray that leaves the scene. It counts the lights from `first` to before `end`.
template <class Share = WholeShare>
SUNDOG_HD Spectrum escaped_light(const LightsView& lights, Vec3 direction, float scatter_pdf,
                                 const Wavelengths& wavelengths = {}, Share share = {}, uint32_t first = 0,
                                 uint32_t end = no_index) {
  Spectrum total{};
  for (uint32_t index = first; index < min(end, lights.at_infinity); ++index) {
    const Light light = lights.at(index);
    EnvironmentValue value;
    if (light.kind == Light::Kind::Environment) {
      value = lights.environment.evaluate(direction);
    } else if (const Vec3 chord = direction - light.distant.direction;
               dot(chord, chord) < 2 * light.distant.cap_height) {
      value = distant_disc(light.distant);
      value.radiance *= share(average(value.radiance), infinity);
    }
    total += wavelengths.unbounded(value.radiance, spectrum_of(lights, light)) *
             found_light_weight(scatter_pdf, value.pdf * lights.choice.probability(index));
  }
  return total;
}

}  // namespace sundog
