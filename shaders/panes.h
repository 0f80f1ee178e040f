// Glass that shadow rays cross in a straight line, so that lamps shine through it: SurfaceFix::Panes.
//
// For thin glass that is smooth, this is exact: a scattered ray goes straight through too, and keeps its weight against
// the shadow ray. Thin glass that is glossy counts as smooth for both. A solid passes only the light that no scattered
// ray could find, and does not bend it.
#pragma once

#include "shaders/film.h"
#include "shaders/interior.h"

namespace sundog {

constexpr int max_crossed_panes = 32;

/// Of what a pane lets through. The rest is scattered by its roughness, as it is without the fix.
SUNDOG_HD float straight_share(const Material& pane, Textures textures, const Surface& surface) {
  if (pane.kind != MaterialKind::Principled) return 1;
  return 1 - smoothstep(0.2f, 0.4f, value_at(pane.principled.roughness, textures, surface.uv, surface.second_uv));
}

/// It leaves out any coat, sheen or film.
SUNDOG_HD Spectrum straight_transmittance(const SceneView& scene, const Material& pane, const Surface& surface,
                                          float cosine, float ior) {
  const float fresnel = fresnel_dielectric(cosine, ior);
  if (pane.kind != MaterialKind::Principled) return Spectrum::flat((1 - fresnel) / (1 + fresnel));
  const Principled& glass = pane.principled;
  const Textures textures = scene.materials.textures;
  Vec3 values{};
  SUNDOG_NO_UNROLL
  for (int i = 0; i < 3; ++i)
    values.set(i, value_at(i == 0   ? glass.transmission
                           : i == 1 ? glass.metallic
                                    : glass.specular,
                           textures, surface.uv, surface.second_uv));
  const auto [transmission, metallic, specular] = saturate(values);
  const float head_on = min(head_on_reflectance(ior) * max_component(glass.specular_color.value), 1.0f);
  const float reflected = specular * (glass.refracts() ? fresnel : mix(head_on, 1, schlick_weight(cosine)));
  const Rgb color =
      color_at(pane, textures, {.uv = surface.uv, .vertex_color = surface.color, .second_uv = surface.second_uv});
  return scene.exposure.wavelengths.reflectance(color) *
         (transmission * (1 - metallic) * (1 - reflected) * straight_share(pane, textures, surface));
}

/// What is left of a shadow ray's light after the solid that it starts in and, if it `meets_pane`, after all surfaces.
SUNDOG_HD Spectrum shadow_transmittance(const RenderView& view, const ShadowRay& shadow, bool meets_pane) {
  const SceneView& scene = view.scene;
  const bool is_delta = shadow.target == to_delta_light;
  Interior interior = shadow.notes.interior;
  Spectrum passed = Spectrum::flat(1);
  Ray ray = shadow.ray();
  SUNDOG_NO_UNROLL
  for (int count = 0; count < max_crossed_panes && !is_black(passed); ++count) {
    const Hit hit = meets_pane ? traverse<Query::Closest>(scene.surfaces, ray, {shadow.start.source, shadow.target},
                                                          AlphaFilter{&scene, &shadow.light.pixel})
                               : Hit{ray.t_max};
    passed *= passed_in_solid(scene, filling_of(scene, interior), hit.t - ray.t_min);
    if (!hit.found()) return passed;
    ray.t_min = hit.t;
    const ShapeRecord& shape = scene.shapes[shape_of(scene, hit)];
    if ((scene.surfaces.leaves[hit.leaf].flags() & LeafFlag::shadowless) ||
        (is_delta && shape.appearance.clarity.value == 1))
      continue;
    const Material& material = scene.materials.materials[shape.appearance.material];
    if (!shape.is_pane || (material.is_solid() && !is_delta)) break;
    const Surface surface = surface_at(scene, scene.surfaces, ray, hit);
    const SolidInterface sides = interface_at(scene, interior, shape, dot(ray.direction, surface.normal) < 0);
    interior = sides.beyond;
    const auto index = [&](uint32_t filling) {
      return filling == no_index ? 1 : scene.materials.materials[filling].ior();
    };
    if (shape.is_container && sides.near == sides.far) continue;
    const float ior = shape.is_container
                          ? max(index(sides.near) / index(sides.far), index(sides.far) / index(sides.near))
                          : material.ior();
    passed *= straight_transmittance(scene, material, surface, fabsf(dot(ray.direction, surface.smooth_normal)), ior);
  }
  return {};
}

/// False if no light is left.
SUNDOG_HD bool cross_panes(const RenderView& view, ShadowRay& shadow, bool meets_pane) {
  Spectrum passed = shadow_transmittance(view, shadow, meets_pane);
  if (view.training.paths == 0 && shadow.light.pixel >= view.film_pixels()) {  // the ground's shadow is grey
    const Spectrum gray = Spectrum::flat(min_component(passed));
    add_light(view,
              {shadow.light.value * (passed - gray),
               ground_pixel(view, GroundLayer::Tint, shadow.light.pixel % view.film_pixels())},
              1);
    passed = gray;
  }
  shadow.light.value *= passed;
  return !is_black(passed);
}

}  // namespace sundog
