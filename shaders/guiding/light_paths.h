// Paths that start at a light and are joined to the camera at every vertex. They find caustics, and the glow around a
// small lamp in fog, which paths from the camera rarely do.
//
// Their throughput is a share of LightPathView::total_power, and they put a PathHistory's floats to other uses:
//
//                  a new path                         a later one
//   eta_scale      its Beam's density                 the relative density, over a guided path's preferences
//   scatter_pdf    that Beam's area, if it is known   0
#pragma once

#include "shaders/exposure.h"
#include "shaders/guiding/light_share.h"
#include "shaders/shade.h"

namespace sundog {

/// A ray that leaves a light, with its power.
struct EmittedRay {
  RayStart start{};
  Vec3 direction{0, 0, 1};
  Spectrum power{};
  Beam beam{};  ///< Without an area, unless the light is distant.
  uint32_t medium = no_index;
};

SUNDOG_HD EmittedRay emit_from_shape(const RenderView& view, const Light& light, const VertexRandoms& u) {
  const SceneView& scene = view.scene;
  const Leaf& leaf = light.leaf;
  const Appearance& appearance = scene.shapes[leaf.owner()].appearance;
  Surface surface = surface_on_leaf(scene, leaf, sample_triangle(u.light_point),
                                    madd(sample_sphere(u.light_point), leaf.radius(), leaf.center()));
  surface.number += light.number_offset;
  const float area = surface.is_sphere
                         ? 4 * pi * square(leaf.radius())
                         : length(cross(leaf.corner(1) - leaf.corner(0), leaf.corner(2) - leaf.corner(0))) / 2;
  const bool is_two_sided = appearance.emission.is_two_sided, goes_outside = !is_two_sided || u.lobe < 0.5f;
  const Vec3 direction = normalize(
      frame_around(goes_outside ? surface.normal : -surface.normal).to_world(sample_cosine_hemisphere(u.direction)));
  const float alpha = appearance.coverage(scene.materials.textures, surface.uv, surface.second_uv, surface.alpha);
  return {leave(surface, direction), direction,
          to_spectrum(emitted(scene, surface, direction)) * (alpha * pi * area * (is_two_sided ? 2 : 1)),
          lamp_beam(view.light_paths, average(appearance.emission.radiance.value), 0),
          appearance.media.after_crossing(no_index, goes_outside)};
}

SUNDOG_HD EmittedRay emit_from_point(const Light::Point& light, const VertexRandoms& u) {
  const float height = min(1 - light.cos_cutoff, 2.0f);
  const Vec3 local = sample_cone(height, u.direction);
  const Vec3 direction = normalize(height < 2 ? frame_around(light.direction).to_world(local) : local);
  return {{light.position, no_index},
          direction,
          to_spectrum(light.intensity) * (spot_beam(light, dot(direction, light.direction)) / cone_pdf(height)),
          {infinity, 0}};
}

/// It starts outside the scene.
SUNDOG_HD EmittedRay emit_from_afar(const RenderView& view, const Light::Distant& light, const VertexRandoms& u) {
  const LightPathView& paths = view.light_paths;
  const LightSample sample = sample_distant(light, u.direction);
  const float offset =
      paths.sun_radius * safe_sqrt(powf(1 + LightPathView::sun_reach * LightPathView::sun_reach, u.light_point.x) - 1);
  const Vec2 across = circle_point(u.light_point.y) * offset;
  const Vec3 start =
      paths.sun_target + frame_around(sample.direction).to_world({across.x, across.y, 2 / view.guide.inverse_side});
  const Beam beam = sun_beam(paths, sample.nominal_radiance, offset);
  return {{start, no_index}, -sample.direction, sample.radiance * (beam.area / sample.pdf), beam};
}

SUNDOG_HD PathState generate_light_path(const RenderView& view, uint64_t number) {
  const LightPathView& paths = view.light_paths;
  const bool is_trial = view.training.paths > 0;
  const auto sample =
      static_cast<uint32_t>(is_trial ? number % TrainingView::sequence_size : number / view.image_pixels());
  const PathState path{.throughput = {.pixel = static_cast<uint32_t>(is_trial ? number : number % view.image_pixels())},
                       .history = {.key = {sample, 0, 0}}};
  const VertexRandoms u = draw_vertex_randoms(view, path, Purpose::Camera);
  const BinSample choice = paths.choice.sample(u.light_choice);
  const Light light = load_constant(view.scene.lights.lights[choice.bin]);
  const EmittedRay ray = light.kind == Light::Kind::Distant ? emit_from_afar(view, light.distant, u)
                         : light.kind == Light::Kind::Point ? emit_from_point(light.point, u)
                                                            : emit_from_shape(view, light, u);
  const bool is_shape = light.kind != Light::Kind::Distant && light.kind != Light::Kind::Point;
  Wavelengths wavelengths = view.scene.exposure.wavelengths;
  wavelengths.set = static_cast<uint32_t>(draw_exposure(view, path.throughput.pixel, sample).x * wavelength_sets);
  const Spectrum power = wavelengths.unbounded(
      to_rgb(ray.power),
      is_shape ? view.scene.shapes[light.leaf.owner()].appearance.emission.spectrum : light.spectrum);
  return {ray.start,
          {ray.direction, infinity},
          {power * (1 / (choice.probability * paths.total_power)), path.throughput.pixel},
          {{sample, 0, static_cast<uint16_t>(ray.medium)}, ray.beam.area, ray.beam.density}};
}

/// Where a point falls on the film, in pixels, through that sample of the lens. False if it is behind the camera.
SUNDOG_HD bool project_to_film(const CameraView& camera, Vec3 position, Vec2 u_lens, Vec2& film) {
  const Vec3 local = camera.axes.to_local(position - camera.start);
  Vec2 screen{local.x, local.y};
  if (camera.optics == Optics::Perspective) {
    const Vec2 lens = sample_disk(u_lens) * camera.lens_radius;
    screen = (screen - lens) * (1 / (local.z + camera.start_depth)) + lens * camera.inverse_focus;
  }
  film = {(screen.x - camera.top_left.x) / camera.pixel_step.x, (screen.y - camera.top_left.y) / camera.pixel_step.y};
  return local.z > 0;
}

/// The camera ray that ends at a vertex, with its pixel and the weight of the pixel filter.
template <class Point>
SUNDOG_HD bool sight_from_camera(const RenderView& view, const PathState& path, const Hit& hit, const Point& point,
                                 const VertexRandoms& u, ShadowRay& sight) {
  Vec2 film;
  if (!project_to_film(view.camera, point.position(), u.light_point, film)) return false;
  const Vec2 x = view.filter.x.sample(u.light_choice), y = view.filter.y.sample(u.fire_cell);
  const Vec2 pixel{floorf(film.x - x.x), floorf(film.y - y.x)};
  if (!(min(pixel.x, pixel.y) >= 0 && pixel.x < static_cast<float>(view.width) &&
        pixel.y < static_cast<float>(view.height)))
    return false;
  const Vec3 origin = view.camera.generate_ray(film, u.light_point).origin;
  const RayStart end = point.start(origin - point.position());
  if (hit.leaf < view.scene.surfaces.leaves.size) {
    const uint32_t flags = view.scene.surfaces.leaves[hit.leaf].flags();
    const bool is_behind = !point.is_on_outside(origin - point.position());
    if ((flags & LeafFlag::unseen) || (is_behind && (flags & (LeafFlag::one_sided | LeafFlag::twin)))) return false;
  }
  const Vec3 direction = normalize_or(end.origin - origin, view.camera.axes.z);
  sight = {{origin, from_camera},
           {direction, dot(end.origin - origin, direction) * (1 - 32 * rounding_error)},
           {Spectrum::flat(x.y * y.y), static_cast<uint32_t>(pixel.y) * view.width + static_cast<uint32_t>(pixel.x)},
           // Many light paths of one sample may reach a pixel, and each needs random numbers of its own.
           {sample_with_wavelengths(view, hash(path.throughput.pixel, path.history.key.sample)), path.history.key.depth,
            static_cast<uint16_t>(view.camera.medium)},
           end.source};
  sight.notes.interior = {view.camera.interior};
  return true;
}

/// As shade(). Each BSDF is evaluated the way round that a camera path would, since not all are reciprocal.
template <Media Kind, ShadingTier Surfaces, class Cast>
SUNDOG_HD bool shade_light_path(const RenderView& view, PathState& path, const Hit& hit, Cast cast) {
  if (!scatters_again(view, path, hit)) return false;
  ScatterPointFor<Surfaces> point;
  const bool is_first = path.history.key.depth == 0;
  const Beam beam{path.history.eta_scale, path.history.scatter_pdf > 0 ? path.history.scatter_pdf : pi * square(hit.t)};
  path.history.scatter_pdf = 0;
  meet_hit<Kind>(view, path, hit, point);
  const Vec3 to_light = -path.reach.direction;
  const VertexRandoms u = draw_vertex_randoms(view, path);
  const float cosine = point.cosine(to_light);
  if (!(cosine > 1e-6f)) return false;

  const Choice choice = point.choose(u.lobe, u.direction);
  Spectrum throughput{};
  if (choice.is_specular) {
    throughput = path.throughput.value * choice.specular_weight * point.adjoint_factor(choice.incoming);
  } else if (const float pdf = choice.incoming == Vec3{} ? 0 : point.evaluate(choice.incoming).pdf; pdf > 1e-20f) {
    throughput = path.throughput.value * (point.cosine(choice.incoming) / (cosine * pdf));
  }
  const Interior interior = point.crosses(choice.incoming) ? point.encounter().beyond : path.notes.interior;
  ShadowRay sight{};
  const bool is_seen = point.can_sample_lights() && sight_from_camera(view, path, hit, point, u, sight);

  float density = 0;
  SUNDOG_NO_UNROLL
  for (int turn = is_seen ? 0 : 1; turn < (is_black(throughput) ? 1 : 2); ++turn) {
    const Vec3 outgoing = turn == 0 ? -sight.reach.direction : choice.incoming;
    point.face(view.scene, outgoing);
    const BsdfValue scatter =
        turn == 1 && choice.is_specular ? BsdfValue{Spectrum::flat(1), 0} : point.evaluate(to_light);
    const Steering steering(view.guide, point);
    density = is_first ? beam.relative_density(scatter.pdf) : path.history.eta_scale;
    density /= steering.preference(view.guide, to_light, scatter.pdf);
    if (turn == 1) {
      throughput *= scatter.value;
    } else if (scatter.pdf > 1e-20f) {
      const float odds = first_vertex_odds(view, point, outgoing, to_light, scatter.pdf), ratio = odds * density;
      const float share = 1 - camera_path_share(ratio);
      if (!(share > 0)) continue;
      const Spectrum light =
          path.throughput.value * scatter.value * (view.light_paths.total_power / (scatter.pdf * odds));
      sight.light.value *= light * share;
      if (view.training.paths > 0) {  // the relative variance that this spares the camera's paths
        const float weight = steering.error_weight(view.guide, 1),
                    as_camera_path = min(average(light) * ratio, view.clamp);
        sight.light = {Spectrum::flat(square(min(as_camera_path * weight, 1e9f)) * share / ratio),
                       path.throughput.pixel};
      }
      if (!is_black(sight.light.value)) cast(sight);
    }
  }
  PathKey key = point.key_towards(path.history.key, choice.incoming);
  const float survival = min(sqrtf(max_component(throughput)), 1.0f);
  if (!(u.roulette < survival && density > 0)) return false;
  ++key.depth;
  path = {point.start(choice.incoming),
          {choice.incoming, infinity},
          {throughput * (1 / survival), path.throughput.pixel},
          {key, 0, density},
          {{interior}}};
  return true;
}

}  // namespace sundog
