// The passes' stage: what each pixel sees, without any light. It follows its own few rays, and needs no queues.
#pragma once

#include "shaders/generate.h"
#include "shaders/isosurfaces.h"
#include "shaders/lights.h"
#include "shaders/medium.h"
#include "shaders/shading_frame.h"
#include "volume/gloss.h"

namespace sundog {

/// Guides take more, since each sample at glass follows either the reflection or the refraction.
constexpr uint32_t filtered_samples = 16, max_guide_bounces = 8;
/// Guides look beyond a surface with a GGX alpha below this, which blurs by about half a degree.
constexpr float max_mirror_alpha = 0.005f;
/// A volume's albedo is read at so many even steps of its opacity.
constexpr int fog_layers = 8;

/// Through the pixel's centre and the lens's. Its direction is not of unit length.
SUNDOG_HD Ray centre_ray(const RenderView& view, uint32_t pixel) {
  CameraView pinhole = view.camera_of(pixel);
  pinhole.lens_radius = 0;
  return pinhole.ray_to_unit_depth(pixel_centre(view, pixel), {});
}

SUNDOG_HD bool takes_centres(const RenderView& view) {
  return view.pass_group == PassGroup::Centre || view.pass_group == PassGroup::Motion;
}

struct FogAlongRay {
  Rgb albedo{};  ///< Times the opacity.
  Vec3 bend{};   ///< From the way back along the ray to the normals of glossy layers, times the opacity.
  float passed = 1;
  float distance = infinity;   ///< PassGroup::Centre: where half of the light is gone,
  uint32_t medium = no_index;  ///< and in which medium.
};

/// Media that overlap are taken one after another. `bound_medium` becomes the one at the ray's end.
SUNDOG_HD FogAlongRay look_through_fog(const RenderView& view, const Ray& ray, float jitter, uint32_t& bound_medium) {
  const bool is_centre = takes_centres(view);
  FogAlongRay fog;
  MediumSpans spans(ray, bound_medium);
  Ray span;
  for (uint32_t index = spans.next(view, span); index != no_index; index = spans.next(view, span)) {
    const MediumView& medium = view.scene.media[index];
    const float extinction = average(medium.properties.extinction);
    if (!(extinction > 0)) continue;
    ColumnMarch march(medium, span, {is_centre ? view.step : max(view.step, 1.0f), jitter});
    float passed = 1;
    Rgb color{};
    bool is_reached = true;
    SUNDOG_NO_UNROLL
    for (int layer = 1; is_reached && layer <= (is_centre ? 1 : fog_layers); ++layer) {
      const float left = is_centre ? 0.5f / fog.passed : 1 - static_cast<float>(layer) / fog_layers;
      const float wanted = clamp(-logf(left), 1e-6f, opaque_depth) / extinction;
      is_reached = march.reach(medium, wanted);
      if (march.column() == 0) break;
      const float t = march.distance_of(medium, min(wanted, march.column()));
      if (is_centre && is_reached) {
        fog.distance = t;
        fog.medium = index;
        spans.shorten(t);
        break;
      }
      if (is_reached || layer == 1) color = medium.properties.albedo * medium.color(march.value(), ray.at(t));
      const float now = is_reached ? left : expf(-extinction * march.column());
      fog.albedo += color * (fog.passed * (passed - now));
      if (const GlossyLayer gloss = glossy_layer(medium, ray.at(t), march.value(), ray.direction); is_reached)
        fog.bend += (gloss.normal + ray.direction) * (gloss.chance * fog.passed * (passed - now));
      passed = now;
    }
    fog.passed *= passed;
  }
  bound_medium = spans.final_medium(view.scene);
  return fog;
}

/// The colour that an artist would name: a metal's reflectance head on, and glass's tint.
SUNDOG_HD Rgb base_color(const Material& material, Textures textures, const Surface& surface) {
  if (material.kind == MaterialKind::ThinDielectric) return splat(1.0f);
  if (material.kind == MaterialKind::Conductor && !material.conductor.uses_color)
    return to_rgb(ConductorBsdf{to_spectrum(material.conductor.eta), to_spectrum(material.conductor.k), {}}.fresnel(1));
  Rgb color = value_at(material.color, textures, surface.uv, surface.second_uv) * surface.color;
  if (material.kind == MaterialKind::DiffuseTransmission)
    color += value_at(material.transmission.transmittance, textures, surface.uv);
  return saturate(color);
}

/// Where a mirror or smooth glass sends the view, in the shading frame, and how it tints it. Any other material gives
/// no choice.
SUNDOG_HD Choice look_beyond(const Material& material, Textures textures, const Surface& surface, Rgb color,
                             Vec3 outgoing, bool is_outside, float u) {
  const MaterialKind kind = material.kind;
  const Principled& principled = material.principled;
  const bool is_principled = kind == MaterialKind::Principled && !principled.is_unlit;
  bool is_metal = kind == MaterialKind::Conductor, is_thin = kind == MaterialKind::ThinDielectric;
  if (!is_principled && !is_metal && !is_thin && kind != MaterialKind::Dielectric) return {};
  // In a loop, since each lookup that is written out adds to the kernel's compile time.
  Vec3 values{};
  SUNDOG_NO_UNROLL
  for (int i = 0; i < (is_principled ? 3 : 2); ++i) {
    const Textured<float>& input = !is_principled ? (i == 0 ? material.roughness.u : material.roughness.v)
                                   : i == 0       ? principled.roughness
                                   : i == 1       ? principled.metallic
                                                  : principled.transmission;
    values.set(i, value_at(input, textures, surface.uv, is_principled ? surface.second_uv : surface.uv));
  }
  const float alpha = is_principled                         ? square(values.x)
                      : material.roughness.is_alpha_squared ? safe_sqrt(max(values.x, values.y))
                                                            : max(values.x, values.y);
  if (alpha > max_mirror_alpha || (is_principled && max(values.y, values.z) <= 0.5f)) return {};
  if (is_principled) {
    is_metal = values.y > 0.5f;
    is_thin = !principled.refracts();
  }
  if (is_metal) return specular_choice(mirrored(outgoing), to_spectrum(color));
  const float ior = is_principled ? principled.ior : material.dielectric.eta,
              eta = is_thin || is_outside ? ior : 1 / ior;
  if (u < fresnel_dielectric(outgoing.z, eta)) return specular_choice(mirrored(outgoing), Spectrum::flat(1));
  return specular_choice(is_thin ? -outgoing : refract(outgoing, {0, 0, 1}, eta), to_spectrum(color));
}

struct CentreHit {
  float distance = infinity;  ///< From the ray's start.
  uint32_t shape = no_index, instance = no_index, medium = no_index, material = no_index;
  uint32_t leaf = no_index;
};

/// What one camera ray finds. The albedo and normal are multiplied by the coverage.
struct Sighting {
  CentreHit centre;
  Rgb albedo{};
  Vec3 normal{};
  float coverage = 0;
};

/// All groups of passes share this one loop, so that the kernel holds one copy of the traversals and of the march.
SUNDOG_HD Sighting sight(const RenderView& view, Ray ray, uint32_t pixel, uint32_t sample) {
  const SceneView& scene = view.scene;
  const Textures textures = scene.materials.textures;
  const bool is_centre = takes_centres(view), is_guide = view.pass_group == PassGroup::Guides;
  const uint32_t seed = pixel_seed(view, pixel, {}, Purpose::Transmittance);
  Sighting seen;
  Rgb tint = splat(1.0f);
  float share = 1;
  const auto add = [&](Rgb albedo, Vec3 normal, float opacity) {
    seen.albedo += tint * albedo * share;
    seen.normal += normal * (opacity * share);
    seen.coverage += opacity * share;
  };
  uint32_t source = from_camera, medium = view.camera_of(pixel).medium;
  SUNDOG_NO_UNROLL
  for (uint32_t bounce = 0; share > 0; ++bounce) {
    const Vec2 u = is_centre ? Vec2{0.5f, 0.5f} : sobol_point(sample, hash(seed, bounce));
    Hit hit = traverse<Query::Closest, false>(scene.surfaces, ray, {source}, AlphaFilter{&scene, &pixel, is_centre});
    if (view.traces_isosurfaces()) trace_isosurfaces<Query::Closest>(view, ray, hit);
    if (scene.has_media()) {
      const FogAlongRay fog = look_through_fog(view, {ray.origin, 0, ray.direction, hit.t}, u.y, medium);
      if (fog.medium != no_index) return {{fog.distance, no_index, no_index, fog.medium, no_index}};
      add(fog.albedo, -ray.direction, 1 - fog.passed);
      seen.normal += fog.bend * share;
      share *= fog.passed;
    }
    if (!hit.found()) {
      // As an albedo, the background keeps its detail through a denoiser.
      if (is_guide && (bounce > 0 || !view.is_transparent))
        add(saturate(bounce == 0 && view.has_own_background ? view.background.evaluate<false>(ray.direction).radiance
                                                            : to_rgb(escaped_light(scene.lights, ray.direction, 0))),
            {}, 0);
      break;
    }
    const bool is_isosurface = is_on_isosurface(hit);
    const Surface surface = is_isosurface ? isosurface_at(scene, ray, hit, view.mode == RenderMode::Voxels)
                                          : surface_at(scene, scene.surfaces, ray, hit);
    const Appearance& look = scene.shapes[surface.shape].appearance;
    if (is_centre)
      return {{true_distance(scene.surfaces, hit), surface.shape, hit.instance, is_isosurface ? hit.instance : no_index,
               look.material, hit.leaf}};

    if (scene.has_holdouts && scene.shapes[surface.shape].is_holdout && bounce == 0) break;
    const Material& material = pick_material(scene.materials, look.material, surface.uv, hash(seed + bounce, sample));
    const Frame frame = shading_frame<ShadingTier::MetalRough>(material, textures, surface, -ray.direction);
    const Rgb color = base_color(material, textures, surface);
    Choice choice;
    if (is_guide && bounce < max_guide_bounces) {
      const Vec3 local = frame.to_local(-ray.direction);
      choice = look_beyond(material, textures, surface, color, {local.x, local.y, max(local.z, 1e-6f)},
                           dot(ray.direction, surface.normal) <= 0, u.x);
    }
    if (!choice.is_specular) {
      add(is_guide ? saturate(color + emitted(scene, surface, -ray.direction)) : color, frame.z, 1);
      break;
    }
    const Vec3 direction = normalize(frame.to_world(choice.incoming));
    const RayStart start = leave(surface, direction);
    ray = {.origin = start.origin, .direction = direction};
    source = start.source;
    medium = look.media.after_crossing(medium, dot(direction, surface.normal) > 0);
    tint *= to_rgb(choice.specular_weight);
  }
  return seen;
}

/// The filter's negative lobes are left out: they would take an albedo out of its range, and need far more samples.
SUNDOG_HD Sighting pass_pixel(RenderView& view, uint32_t pixel) {
  const bool is_centre = takes_centres(view);
  const uint32_t samples = is_centre                                ? 1
                           : view.pass_group == PassGroup::Filtered ? filtered_samples
                                                                    : view.passes.guide_samples;
  Sighting total;
  float count = 0;
  SUNDOG_NO_UNROLL
  for (uint32_t sample = 0; sample < samples; ++sample) {
    if (!is_centre) set_exposure(view, pixel, sample);
    const CameraSample camera =
        is_centre ? CameraSample{normalized(centre_ray(view, pixel)), 1}
                  : sample_camera(view, view.camera_at(pixel, draw_exposure(view, pixel, sample).y), pixel, sample);
    if (camera.weight < 0 || camera.ray.t_max == 0) continue;
    const Sighting seen = sight(view, camera.ray, pixel, sample);
    total = {seen.centre, total.albedo + seen.albedo, total.normal + seen.normal, total.coverage + seen.coverage};
    ++count;
  }
  const float scale = 1 / max(count, 1.0f);
  return {total.centre, saturate(total.albedo * scale), normalize_or(total.normal, {}) * (total.coverage * scale)};
}

}  // namespace sundog
