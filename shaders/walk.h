// Subsurface scattering: a random walk through an isotropic medium, which light enters and leaves diffusely. Chiang,
// Kutz and Burley 2016, "Practical and Controllable Subsurface Scattering for Production Path Tracing".
//
// The medium ends at any shape that has subsurface scattering, and no other is in its way. Faces are counted, so parts
// may overlap.
#pragma once

#include "materials/subsurface.h"
#include "shaders/crossings.h"
#include "shaders/sampler.h"

namespace sundog {

/// After so many steps, they double in length at every so many more. One that is k times as long stands for k^2, which
/// spreads and absorbs light alike. So a walk in a nearly white medium ends soon, and loses no energy.
constexpr uint32_t exact_walk_steps = 256, steps_per_doubling = 32,
                   max_walk_steps = exact_walk_steps + 10 * steps_per_doubling;

/// Moves the path, which has just gone in, to its last step, and makes `hit` the way out. One that finds none, as in an
/// open mesh, leaves where it came in.
SUNDOG_HD void walk_under_surface(const RenderView& view, PathState& path, Hit& hit) {
  const SceneView& scene = view.scene;
  const Wavelengths& wavelengths = scene.exposure.wavelengths;
  const Material& material = scene.materials.materials[path.notes.walk_material];
  const Spectrum color = wavelengths.reflectance(unpack_color(path.notes.walk_color), material.color_spectrum);
  const Spectrum radius = wavelengths.unbounded(material.principled.subsurface_radius);
  // A walk starts at the surface's clearance, which must be slight beside a step.
  const Spectrum extinction =
      Spectrum::flat(1) / max(radius, max(1e-3f * max_component(radius), 256 * path.notes.behind));
  const Spectrum log_albedo =
      Spectrum::from_channels([&](int channel) { return logf(max(1 - absorbed_share(color[channel]), 1e-9f)); });
  PhiloxStream random = path_stream(view, path.throughput.pixel, path.history.key, Purpose::Camera);
  const ChannelChoice channel = choose_channel(extinction, path.throughput.value, random);
  const float last_event = sample_column(max(-max_component(log_albedo), 0.0f), random.next().a);

  Ray ray{path.start.origin};
  Flight flight;
  float events = 0;
  int depth = 1;
  hit = {};
  for (; flight.collisions <= max_walk_steps && events <= last_event; ++flight.collisions) {
    const RandomBits bits = random.next();
    const Vec2 u{to_unit(bits.a), to_unit(bits.b)};
    const float stretch =
        exp2f(static_cast<float>(max(flight.collisions, exact_walk_steps) - exact_walk_steps) / steps_per_doubling);
    ray.direction =
        normalize(flight.collisions == 0 ? frame_around(path.reach.direction).to_world(sample_cosine_hemisphere(u))
                                         : sample_sphere(u));
    ray.t_max = sample_column(channel.extinction, bits.c) * stretch;
    if (flight.collisions == max_walk_steps) {
      ray = {path.start.origin, 0, -path.reach.direction, stretch / channel.extinction};
      depth = 1;
    }
    CrossingSearch search;
    for (Crossing crossing; depth > 0 && search.next(scene, scene.surfaces, ray, crossing);) {
      if (scene.shapes[crossing.shape].has_subsurface)
        depth += crossing.goes_outside == (path.notes.walks_inside != 0) ? -1 : 1;
      if (depth == 0) hit = crossing.hit;
    }
    flight.column += min(hit.t, ray.t_max) / stretch;
    if (depth == 0) break;
    ray.origin = ray.at(ray.t_max);
    events += stretch * stretch;
  }
  const Spectrum weight = channel_weights(extinction, channel.chances, flight) *
                          exp((log_albedo - Spectrum::flat(max_component(log_albedo))) * events);
  path.throughput.value *= hit.found() ? weight : Spectrum{};
  path.start.origin = ray.origin;
  path.reach = {ray.direction, infinity};
}

}  // namespace sundog
