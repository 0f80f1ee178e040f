// The modes that show a grid's values rather than light: opacity, mip, slice and bricks. They give display colours.
#pragma once

#include "shaders/generate.h"
#include "shaders/medium.h"
#include "volume/slice.h"

namespace sundog {

/// The work that the step count's colours reach to.
constexpr float max_shown_steps = 384;

SUNDOG_HD float headlight(Vec3 normal, Vec3 direction) { return madd(fabsf(dot(normal, direction)), 0.7f, 0.3f); }

/// Calls visit(medium) for each grid that the ray may meet. The visitor may shorten the ray.
template <class Visit>
SUNDOG_HD void for_each_grid(const SceneView& scene, const Ray& ray, Visit visit) {
  VolumeSearch search;
  for (uint32_t item = search.next(scene.volumes, ray); item != no_index; item = search.next(scene.volumes, ray)) {
    if (!(item & fill_item)) visit(scene.media[item]);
  }
}

SUNDOG_HD Rgb transmittance_of(const RenderView& view, MediumView medium, const Ray& ray, MarchStep step, int& work) {
  medium.transfer = medium.x_ray_transfer;
  const Spectrum extinction =
      to_spectrum(medium.properties.extinction) * (view.mode == RenderMode::Opacity ? medium.x_ray_share : 1);
  ColumnMarch march(medium, ray, step);
  march.reach(medium, opaque_column(extinction));
  work += march.work();
  return to_rgb(marched_transmittance(extinction, march.column()));
}

SUNDOG_HD Rgb transmittance_of_all(const RenderView& view, const Ray& ray, MarchStep step, int& work) {
  MediumSpans spans(ray, view.camera.medium);
  Rgb passed = splat(1.0f);
  Ray span;
  while (!is_black(passed)) {
    const uint32_t medium = spans.next(view, span);
    if (medium == no_index) break;
    passed *= transmittance_of(view, view.scene.media[medium], span, step, work);
  }
  return passed;
}

/// Where volumes overlap, the one that is higher in its own range shows. Channels add up.
SUNDOG_HD Layer maximum_intensity(const SceneView& scene, const Ray& ray, MarchStep step) {
  Layer layer;
  for_each_grid(scene, ray, [&](const MediumView& medium) {
    float value = 0, peak = medium.is_channel ? 0 : layer.coverage;
    if (!medium.labels.empty() || !find_peak(medium, ray, step, peak, value)) return;
    layer = {medium.palette.color(value) + (medium.is_channel ? layer.color : Rgb{}), max(peak, layer.coverage)};
  });
  return layer;
}

SUNDOG_HD Layer slice_through(const RenderView& view, const Ray& ray) {
  const float t = dot(view.slice.point - ray.origin, view.slice.normal) / dot(ray.direction, view.slice.normal);
  if (!(t > 0 && t < ray.t_max)) return {};
  SliceBlend blend;
  for_each_grid(view.scene, ray, [&](const MediumView& medium) { blend.add(medium, ray.at(t)); });
  return {blend.color(), blend.is_covered() ? 1.0f : 0.0f};
}

/// The nearest cell that holds any density, with dark edges: constant cubes are orange, and bricks from
/// green to violet by the table that they are in.
SUNDOG_HD Layer occupied_cubes(const SceneView& scene, Ray ray) {
  Layer layer;
  for_each_grid(scene, ray, [&](const MediumView& medium) {
    const GridView& grid = medium.grid;
    const Ray local = medium.to_grid(medium.clip.clipped(ray));
    const auto is_empty = [&medium](const GridCell& cell) { return medium.density_bound(cell) == 0; };
    GridWalk walk;
    for (bool goes_on = walk.begin(grid, local); goes_on;) {
      const GridCell cell = grid.cell_at(walk.voxel(), is_empty);
      if (is_empty(cell)) {
        goes_on = walk.step(grid, cell.shift);
        continue;
      }
      const Vec3i corner = cube_corner(walk.voxel(), cell.shift);
      const Vec3 low = max(corner.as<float>(), grid.domain.low), point = walk.point(walk.t());
      const Vec3 high = min((corner + splat(1 << cell.shift)).as<float>(), grid.domain.high);
      const Vec3 inset = min(point - low, high - point);
      const int face = largest_axis(-inset);
      const float to_edge = sum(inset) - max_component(inset) - min_component(inset);
      const uint32_t bits = hash(0U, corner.as<float>());
      const int parent_shift = grid.root_shift > brick_shift ? 2 * brick_shift : 30;
      const float hue = to_unit(hash(1U, cube_corner(corner, parent_shift).as<float>()));
      const Rgb base = cell.kind == GridCell::Kind::Uniform ? Rgb{0.95f, 0.6f, 0.25f}
                                                            : mix(Rgb{0.25f, 0.8f, 0.7f}, Rgb{0.5f, 0.4f, 0.95f}, hue);
      const Vec3 normal = normalize_or(medium.world_to_grid.transposed(unit_vector(face)), ray.direction);
      const float shade =
          headlight(normal, ray.direction) * (to_edge < 0.04f * static_cast<float>(1 << cell.shift) ? 0.35f : 1);
      layer = {base * (madd(to_unit(bits), 0.25f, 0.8f) * shade), 1};
      ray.t_max = walk.ray_distance(walk.t());
      return;
    }
  });
  return layer;
}

/// Black through red and yellow to white.
SUNDOG_HD Rgb heat_color(float share) { return saturate(splat(3 * share) - Rgb{0, 1, 2}); }

/// Shortens the ray to the nearest mesh, and gives that its own colour, lit from the eye.
SUNDOG_HD Rgb plain_surface(const SceneView& scene, Ray& ray, bool skips_labels) {
  Surface surface;
  Ray rest = ray;
  do {
    const Hit hit = traverse<Query::Closest, false>(scene.surfaces, rest, {from_camera}, AlphaFilter{&scene});
    if (!hit.found()) return {};
    surface = surface_at(scene, scene.surfaces, rest, hit);
    rest.t_min = madd(hit.t, 1.00001f, 1e-30f);
    if (!skips_labels || !scene.shapes[surface.shape].is_label) ray.t_max = hit.t;
  } while (skips_labels && scene.shapes[surface.shape].is_label);
  const Material& material = scene.materials.materials[scene.shapes[surface.shape].appearance.material];
  const Rgb color = saturate(value_at(material.color, scene.materials.textures, surface.uv) * surface.color);
  return linear_to_srgb(color) * (0.6f * headlight(surface.smooth_normal, ray.direction));
}

/// `IsLone` is for the opacity of one free volume in a scene with nothing else, which needs far fewer registers.
template <bool IsLone>
SUNDOG_HD Layer inspect_layer(const RenderView& view, Ray ray, MarchStep step) {
  int work = 0;
  if (IsLone) {
    const Rgb opacity = splat(1.0f) - transmittance_of(view, view.scene.lone_medium, ray, step, work);
    return {opacity, average(opacity)};
  }
  const float reach = ray.t_max;
  const Rgb behind = plain_surface(view.scene, ray, view.mode == RenderMode::Slice);
  const auto with_mesh = [&](float coverage) { return ray.t_max < reach ? 1 : coverage; };
  const bool counts_steps = view.mode == RenderMode::Bricks && view.bricks == BrickView::Steps;
  if (view.mode == RenderMode::Opacity || counts_steps) {
    const Rgb passed = transmittance_of_all(view, ray, step, work);
    if (!counts_steps) return {splat(1.0f) - passed + passed * behind, with_mesh(1 - average(passed))};
    const float coverage = min(3 * static_cast<float>(work) / max_shown_steps, 1.0f);
    return {madd(behind, 1 - coverage, heat_color(static_cast<float>(work) / max_shown_steps)), with_mesh(coverage)};
  }
  const Layer layer = view.mode == RenderMode::Mip     ? maximum_intensity(view.scene, ray, step)
                      : view.mode == RenderMode::Slice ? slice_through(view, ray)
                                                       : occupied_cubes(view.scene, ray);
  return {madd(behind, 1 - layer.coverage, layer.color), with_mesh(layer.coverage)};
}

template <bool IsLone>
SUNDOG_HD Rgb inspect(const RenderView& view, Ray ray, MarchStep step) {
  return inspect_layer<IsLone>(view, ray, step).color;
}

/// Renders `count` samples of one pixel, from number `first`. Their sum reaches the film in one addition.
template <bool IsLone>
SUNDOG_HD void inspect_pixel(const RenderView& view, uint32_t pixel, uint32_t first, uint32_t count) {
  const uint32_t seed = pixel_seed(view, pixel, {}, Purpose::Collision);
  int64_t sums[3] = {};
  SUNDOG_NO_UNROLL
  for (uint32_t sample = first; sample < first + count; ++sample) {
    const CameraSample camera = sample_camera(view, view.camera, pixel, sample);
    const float jitter = to_unit(seed + sample * 0x9e3779b9U);  // golden steps, in fixed point
    const Layer layer = inspect_layer<IsLone>(view, camera.ray, {view.step, jitter});
    add_coverage(view, pixel, copysignf((1 - layer.coverage) * camera.weight, camera.weight));
    const Rgb color = layer.color * camera.weight;
    check_light(view, color);
    if (!is_finite(color)) {
      atomic_add(*view.film.nonfinite, 1);
      continue;
    }
    SUNDOG_UNROLL
    for (int channel = 0; channel < 3; ++channel) sums[channel] += round_to_int64(color[channel] * fine_scale);
  }
  SUNDOG_UNROLL
  for (int channel = 0; channel < 3; ++channel) {
    if (sums[channel] != 0) atomic_add(view.film.fine[size_t{3} * pixel + channel], sums[channel]);
  }
}

}  // namespace sundog
