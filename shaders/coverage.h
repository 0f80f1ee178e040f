// The stage between a camera ray's flight and its shading: alpha, the background, and the floor that catches shadows.
//
// It runs on the new paths and on those that have only crossed thin glass, and only if the settings ask. The other
// stages know nothing of it: what they would add to a pixel reaches a layer of the floor because the pixel's number was
// moved there.
#pragma once

#include "shaders/film.h"
#include "shaders/light_sampling.h"
#include "shaders/sampler.h"

namespace sundog {

/// No scattered ray backs this up, so half of a map's samples follow the cosine, and all of a uniform sky's.
SUNDOG_HD LightSample sample_sky_over(const SceneView& scene, Vec3 normal, Vec2 u) {
  const EnvironmentView& sky = scene.lights.environment;
  const float map_share = sky.pixels.empty() ? 0 : 0.5f;
  // Each strategy gets one half of the square, so that both keep their points well spread.
  const Vec3 direction = u.x < map_share ? sky.sample({u.x / map_share, u.y}).direction
                                         : frame_around(normal).to_world(sample_cosine_hemisphere(
                                               {min((u.x - map_share) / (1 - map_share), below_one), u.y}));
  const EnvironmentValue value = sky.evaluate(direction);
  return {direction, scene.exposure.wavelengths.unbounded(value.radiance, sky.spectrum),
          mix(max(dot(direction, normal), 0.0f) * inverse_pi, value.pdf, map_share), false, true};
}

/// Fire is left out: its own smoke would shade the whole floor.
SUNDOG_HD LightSample sample_ground_light(const SceneView& scene, Vec3 point, Vec3 normal, float u_choice,
                                          const VertexRandoms& u) {
  const LightsView& lights = scene.lights;
  const BinSample bin = lights.choice.sample(u_choice);
  if (lights.lights[bin.bin].kind != Light::Kind::Environment)
    return sample_chosen_light<Media::Plain>(scene, bin, point, u.light_point, u.fire_cell);
  LightSample sample = sample_sky_over(scene, normal, u.light_point);
  sample.pdf *= bin.probability;
  return sample;
}

/// Its radiance is an estimate of all the light that reaches an open floor. Lamps get half of the choices however faint
/// they are, so a light is drawn from each half, and one kept by what it gives. Talbot, Cline and Egbert 2005.
SUNDOG_HD LightSample choose_ground_light(const SceneView& scene, Vec3 point, Vec3 normal, const VertexRandoms& u) {
  LightSample kept;
  float total = 0;
  SUNDOG_NO_UNROLL
  for (int half = 0; half < (scene.lights.lights.empty() ? 0 : 2); ++half) {
    const float u_choice = min((u.light_choice + static_cast<float>(half)) / 2, below_one);
    const LightSample light = sample_ground_light(scene, point, normal, u_choice, u);
    const float cosine = dot(light.direction, normal);
    if (!(cosine > 0 && light.pdf > 0)) continue;
    const float weight = sum(light.radiance) * cosine / light.pdf;
    total += weight;
    if (u.roulette * total < weight) kept = light;
  }
  if (!is_black(kept.radiance)) kept.radiance = kept.radiance / sum(kept.radiance) * (total / 2);
  return kept;
}

/// For a path that left the scene. False if it misses the floor, which cannot be seen from below.
template <class Cast>
SUNDOG_HD bool catch_shadow(const RenderView& view, const PathState& path, Cast cast) {
  const Ray ray = path.ray();
  const Vec3 normal = view.ground.normal;
  const float descent = -dot(ray.direction, normal), t = dot(ray.origin - view.ground.point, normal) / descent;
  // A distant camera's rays start far ahead of it, some of them beyond the floor.
  const CameraView camera = view.camera_of(path.throughput.pixel);
  const float skipped = path.history.key.depth > 0 ? 0 : camera.start_depth / dot(ray.direction, camera.axes.z);
  if (!(descent > 0 && t > -skipped && t < 1e18f)) return false;
  // Just under the plane, so that a face which lies in it casts its shadow whatever the rounding.
  const Vec3 landing = ray.at(t);
  const float margin = 16 * rounding_error * (max_component(abs(landing)) + max_component(abs(view.ground.point)));
  const Vec3 point = madd(normal, dot(view.ground.point - landing, normal) - margin, landing);

  const VertexRandoms u = draw_vertex_randoms(view, path);
  const LightSample light = choose_ground_light(view.scene, point, normal, u);
  const Spectrum open = abs(path.throughput.value) * light.radiance;
  if (is_black(open)) return true;
  const uint32_t pixel = path.throughput.pixel;
  add_light(view, {open, ground_pixel(view, GroundLayer::Open, pixel)}, 1);
  ShadowRay shadow = shadow_towards(light, {point, no_index}, {open, ground_pixel(view, GroundLayer::Reached, pixel)},
                                    {path.history.key.sample, 0, max_media});
  // A shadow with a reach fades out, because what is further to the side blocks the light less often.
  if (const float sideways = length(cross(light.direction, normal)); view.shadow_reach > 0 && sideways > 0)
    shadow.reach.t_max = min(shadow.reach.t_max, view.shadow_reach * (1 - u.lobe) / sideways);
  cast(shadow);
  return true;
}

/// `meets_ground` is asked only of a path that has left the scene, and so casts no shadow ray when it is shaded.
template <class MeetsGround>
SUNDOG_HD void record_coverage(const RenderView& view, PathState& path, const Hit& hit, MeetsGround meets_ground) {
  const SceneView& scene = view.scene;
  Payload& throughput = path.throughput;
  const bool is_first = path.history.key.depth == 0;
  if (path.reach.t_max == 0)  // the lens shows nothing here
    return add_coverage(view, throughput.pixel, copysignf(view.filter_gain, throughput.value[0]));
  const bool is_holdout = scene.has_holdouts && is_on_mesh(scene, hit) && scene.shapes[shape_of(scene, hit)].is_holdout;
  const bool is_clear = !hit.found() || is_holdout;
  // Alpha has no colour, so behind glass it takes the darkest channel, and the environment supplies the tint.
  // Media multiply the filter's weight by nothing negative, so even a zero has its sign.
  const float clear = copysignf(!is_clear  ? 0
                                : is_first ? average(throughput.value)
                                           : min_component(abs(throughput.value)),
                                sum(throughput.value));
  add_coverage(view, throughput.pixel, clear, is_first);
  if (is_holdout) throughput.value = {};
  if (hit.found()) return;
  if (meets_ground()) throughput.pixel = ground_pixel(view, GroundLayer::Backdrop, throughput.pixel);
  if (view.has_own_background) {
    const Rgb radiance = view.background.evaluate<false>(path.reach.direction).radiance;
    add_light(
        view,
        {throughput.value * scene.exposure.wavelengths.unbounded(radiance, view.background.spectrum), throughput.pixel},
        0, escaping(path.notes.route).from(static_cast<uint8_t>(view.film.layers.background_group)));
  }
  if (view.is_transparent || view.has_own_background)
    throughput.value = is_first || view.has_own_background ? Spectrum{} : throughput.value - Spectrum::flat(clear);
}

}  // namespace sundog
