// The light of a fire: gathered along a ray, and sampled as a light source.
#pragma once

#include "core/sampling.h"
#include "volume/raymarch.h"

namespace sundog {

SUNDOG_HD bool is_dark(const FireView& fire, const GridCell& cell) {
  return fire.brightness.peak(cell.low, cell.high) == 0;
}

/// The weight of emission at this distance along a ray that was scattered with `scatter_pdf`, which is 0 if no light
/// was sampled there. Near the fire, where its samples have unbounded variance, the ray takes over.
SUNDOG_HD float gathered_weight(const FireView& fire, float distance, float scatter_pdf) {
  return scatter_pdf > 0 ? mis_weight(scatter_pdf, fire.inverse_area * distance * distance) : 1;
}

/// All emission along a ray, not attenuated. Unbiased at any step. `behind` is how far the ray has come already.
SUNDOG_HD Rgb gather_fire(const MediumView& medium, const Ray& ray, MarchStep step, float scatter_pdf,
                          const Exposure& exposure = {}, float behind = 0) {
  const FireView& fire = medium.fire;
  const bool flows = exposure.blurs(medium.flow);
  const GridView& grid = flows ? *medium.flow.glow_reach : fire.glow.grid;
  const auto step_in = [&](const GridCell& cell) { return is_dark(fire, cell) ? 0 : step.voxels; };
  Rgb light{};
  CellSampler sampler;
  sampler.begin(grid,
                transformed(medium.clip.clipped(ray), flows ? medium.flow.world_to_lattice : fire.glow.world_to_grid),
                step.jitter);
  while (sampler.needs_cell()) {
    for (sampler.enter_cell(grid, step_in); sampler.has_samples();) {
      const auto [value, t, length] = flows ? sampler.pass() : sampler.take(grid);
      const Vec3 point = exposure.at_rest(medium.flow, ray.at(t));
      light = madd(fire.emission(flows ? fire.glow.value(point) : value, point),
                   length * gathered_weight(fire, t + behind, scatter_pdf), light);
    }
  }
  return light;
}

struct MarchedFire {
  Spectrum light{};
  float distance = 0;  ///< Of one sample, chosen by its share of the light.
};

/// The emission along a ray that gets out through the volume's own smoke.
SUNDOG_HD MarchedFire march_fire(const MediumView& medium, const Ray& ray, MarchStep step, float scatter_pdf, float u) {
  const FireView& fire = medium.fire;
  const Spectrum extinction = to_spectrum(medium.properties.extinction);
  ColumnMarch smoke(medium, ray, step);
  Marcher marcher(fire.glow.grid, transformed(medium.clip.clipped(ray), fire.glow.world_to_grid), step);
  MarchedFire result;
  while (marcher.next_cell(fire.glow.grid, [&fire](const GridCell& cell) { return is_dark(fire, cell); })) {
    while (marcher.index() < marcher.end()) {
      const float t = marcher.distance_of(static_cast<float>(marcher.index()));
      const Spectrum emission = to_spectrum(fire.emission(marcher.take(fire.glow.grid), ray.at(t)));
      if (is_black(emission)) continue;
      const Spectrum passed = marched_transmittance(extinction, smoke.column_at(medium, t));
      if (is_black(passed)) return result;
      const Spectrum light = emission * passed * (marcher.stride() * gathered_weight(fire, t, scatter_pdf));
      result.light += light;
      // A reservoir of one, which stretches the same random number again after each choice.
      const float chance = sum(light) / max(sum(result.light), 1e-36f);
      if (u < chance) result.distance = t;
      u = min(u < chance ? u / chance : (u - chance) / (1 - chance), below_one);
    }
  }
  return result;
}

struct FirePoint {
  Vec3 position;
  float pdf;  ///< Per unit volume.
};

SUNDOG_HD Rgb emission_at(const MediumView& medium, Vec3 position) {
  const Field& glow = medium.fire.glow;
  const Vec3 local = glow.world_to_grid.point(position);
  const bool exists = min_component(min(local - glow.grid.domain.low, glow.grid.domain.high - local)) >= 0 &&
                      medium.clip.contains(position);
  return exists ? medium.fire.emission(grid_value(glow.grid, local), position) : Rgb{};
}

/// A cell by its power, and a uniform point in it.
SUNDOG_HD FirePoint choose_fire_point(const FireView& fire, float u_cell, Vec3 u_point) {
  const BinSample choice = fire.cell_choice.sample(u_cell);
  const FireCell cell = load_constant(fire.cells[choice.bin]);
  const float volume = fabsf(fire.grid_to_world.determinant()) * cell.side * cell.side * cell.side;
  return {fire.grid_to_world.point(madd(u_point, cell.side, cell.corner)), choice.probability / volume};
}

/// For the raymarcher, whose points send no ray to gather the fire next to them. Half of its samples are drawn by
/// distance from `from` instead, and take that ray's weight. The density is divided by the weight.
SUNDOG_HD FirePoint choose_fire_point_around(const FireView& fire, Vec3 from, float u_cell, Vec3 u_point) {
  if (u_cell < 0.5f) {
    const FirePoint far = choose_fire_point(fire, 2 * u_cell, u_point);
    const float weight = 1 - gathered_weight(fire, length(far.position - from), uniform_sphere_pdf);
    return {far.position, far.pdf / (2 * weight)};
  }
  // Half of a Cauchy distribution, as wide as the distance at which the two weights are equal.
  const float width = sqrtf(uniform_sphere_pdf / fire.inverse_area), ratio = tanf((u_cell - 0.5f) * 0.999f * pi),
              distance = width * ratio;
  const float distance_pdf = 2 * inverse_pi / (0.999f * width * (1 + ratio * ratio));
  return {madd(sample_sphere({u_point.x, u_point.y}), distance, from),
          distance_pdf * uniform_sphere_pdf /
              (2 * distance * distance * gathered_weight(fire, distance, uniform_sphere_pdf))};
}

}  // namespace sundog
