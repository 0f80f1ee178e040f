// A path's time and wavelengths. Both follow from its pixel and sample, so each stage works them out again, and sets
// them in its own copy of the view.
#pragma once

#include "shaders/sampler.h"

namespace sundog {

/// x chooses the wavelengths, and y is the time across the shutter.
SUNDOG_HD Vec2 draw_exposure(const RenderView& view, uint32_t pixel, uint32_t sample) {
  if (view.training.paths == 0) pixel %= view.film_pixels();  // the ground's layers belong to the same path
  const uint32_t seed = hash(pixel_seed(view, pixel, {}, Purpose::Camera), 8U);
  return view.sampler == SamplerKind::Sobol ? sobol_point(sample, seed)
                                            : Vec2{to_unit(hash(seed, sample)), to_unit(hash(~seed, sample))};
}

SUNDOG_HD void set_exposure(RenderView& view, uint32_t pixel, uint32_t sample) {
  if (!view.needs_exposure()) return;
  const Vec2 u = draw_exposure(view, pixel, sample);
  SceneView& scene = view.scene;
  scene.exposure.wavelengths.set = static_cast<uint32_t>(u.x * wavelength_sets);
  scene.exposure.frames = mix(view.shutter.x, view.shutter.y, u.y);
  if (!scene.surfaces.moves()) return;
  scene.lights.segment = scene.surfaces.set_time(u.y);
  scene.lights.blend = scene.surfaces.blend;
}

/// What a light path sends to the camera lands in another pixel, so its key has to name the wavelengths.
SUNDOG_HD uint32_t sample_with_wavelengths(const RenderView& view, uint32_t sample) {
  const Wavelengths& wavelengths = view.scene.exposure.wavelengths;
  return wavelengths.are_in_use() ? sample - sample % wavelength_sets + wavelengths.set : sample;
}

SUNDOG_HD void set_shadow_exposure(RenderView& view, uint32_t pixel, uint32_t sample) {
  set_exposure(view, pixel, sample);
  if (view.light_paths.is_tracing) view.scene.exposure.wavelengths.set = sample % wavelength_sets;
}

}  // namespace sundog
