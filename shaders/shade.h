// The stage at each vertex of a path: add the light that it ran into, aim a shadow ray, and scatter.
#pragma once

#include "scene/isosurface_hit.h"
#include "scene/shading_frame.h"
#include "shaders/film.h"
#include "shaders/light_sampling.h"
#include "shaders/sampler.h"
#include "volume/phase.h"

namespace sundog {

/// Russian roulette spares paths with fewer scattering events than this.
constexpr uint32_t roulette_depth = 3;

/// A point where a path scatters, on a surface or in a medium. Directions are in world space.
class ScatterPoint {
 public:
  SUNDOG_HD void set_surface(const SceneView& scene, const Surface& surface, Vec3 outgoing) {
    const Appearance& appearance = scene.shapes[surface.shape].appearance;
    const Material& material = scene.materials.materials[appearance.material];
    surface_ = surface;
    media_ = appearance.media;
    is_outside_ = dot(outgoing, surface.normal) >= 0;
    frame_ = shading_frame(material, scene.materials.textures, surface, outgoing);
    outgoing_ = frame_.to_local(outgoing);
    outgoing_.z = max(outgoing_.z, 1e-6f);
    bsdf_ = make_bsdf(material, scene.materials, {surface.uv, surface.color, outgoing_, is_outside_});
  }

  SUNDOG_HD void set_medium(const MediumProperties& medium, Vec3 position, Vec3 travel) {
    in_medium_ = true;
    surface_ = {.position = position, .color = medium.albedo, .number = no_index};
    outgoing_ = travel;
    anisotropy_ = medium.anisotropy;
  }

  SUNDOG_HD Vec3 position() const { return surface_.position; }
  SUNDOG_HD bool can_sample_lights() const { return in_medium_ || !is_specular(bsdf_); }
  SUNDOG_HD RayStart start(Vec3 direction) const { return leave(surface_, direction); }

  SUNDOG_HD PathKey key_towards(PathKey key, Vec3 direction) const {
    key.medium = static_cast<uint16_t>(media_.after_crossing(key.medium_index(), dot(direction, surface_.normal) > 0));
    return key;
  }

  SUNDOG_HD BsdfValue evaluate(Vec3 incoming) const {
    if (in_medium_) {
      const float phase = evaluate_phase(anisotropy_, dot(outgoing_, incoming));
      return {surface_.color * phase, phase};
    }
    const Vec3 local = frame_.to_local(incoming);
    return sides_agree(incoming, local) ? sundog::evaluate(bsdf_, outgoing_, local) : BsdfValue{};
  }

  SUNDOG_HD BsdfSample sample(float u_lobe, Vec2 u) const {
    if (in_medium_) {
      const Vec3 incoming = normalize(sample_phase(anisotropy_, outgoing_, u));
      return {incoming, surface_.color, evaluate_phase(anisotropy_, dot(outgoing_, incoming))};
    }
    BsdfSample result = sundog::sample(bsdf_, outgoing_, u_lobe, u);
    if (is_black(result.weight)) return {};
    const Vec3 local = result.incoming;
    result.incoming = normalize(frame_.to_world(local));
    return sides_agree(result.incoming, local) ? result : BsdfSample{};
  }

 private:
  /// A bent normal must not turn a reflection into a way through the surface, or the reverse.
  SUNDOG_HD bool sides_agree(Vec3 incoming, Vec3 local) const {
    return ((dot(incoming, surface_.normal) > 0) == is_outside_) == (local.z > 0);
  }

  Surface surface_;  ///< In a medium: the position, and the albedo as the colour.
  Frame frame_{};
  Vec3 outgoing_{};  ///< In the frame; in a medium, the direction of travel.
  Bsdf bsdf_{};
  MediumPair media_;
  float anisotropy_ = 0;
  bool in_medium_ = false, is_outside_ = true;
};

/// Next-event estimation. False if the light can add nothing.
template <Media Kind = Media::Rich>
SUNDOG_HD bool aim_at_light(const SceneView& scene, const PathState& path, const ScatterPoint& point,
                            const VertexRandoms& u, ShadowRay& shadow) {
  if (!point.can_sample_lights()) return false;
  const LightSample light = sample_light<Kind>(scene, point.position(), u.light_choice, u.light_point, u.fire_cell);
  if (is_black(light.radiance)) return false;
  const BsdfValue scatter = point.evaluate(light.direction);
  if (is_black(scatter.value)) return false;

  const float compared_pdf = Kind == Media::Rich && light.fire_pdf > 0 ? light.fire_pdf : light.pdf;
  const float weight = (light.is_delta ? 1 : mis_weight(compared_pdf, scatter.pdf)) / light.pdf;
  shadow = shadow_towards(light, point.start(light.direction),
                          {path.throughput.value * scatter.value * (light.radiance * weight), path.throughput.pixel},
                          point.key_towards(path.history.key, light.direction));
  return !is_black(shadow.light.value);
}

/// Moves the path on to its next ray. False if it ends here.
SUNDOG_HD bool scatter(const ScatterPoint& point, const VertexRandoms& u, PathState& path) {
  const BsdfSample sample = point.sample(u.lobe, u.direction);
  Rgb throughput = path.throughput.value * sample.weight;
  if (is_black(throughput)) return false;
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

/// Calls cast(shadow ray) at most once. Returns whether the path goes on.
template <Media Kind = Media::Rich, class Cast>
SUNDOG_HD bool shade(const RenderView& view, PathState& path, const Hit& hit, Cast cast) {
  const SceneView& scene = view.scene;
  const Ray ray = path.ray();
  const uint32_t depth = path.history.key.depth;
  const bool goes_on = hit.found() && depth < view.max_depth;

  ScatterPoint point;
  Rgb found{};
  if (!hit.found()) {
    found = escaped_light(scene.lights, ray.direction, path.history.scatter_pdf);
  } else if (hit.leaf == medium_collision) {
    MediumProperties medium = scene.media[hit.instance].properties;
    if (Kind == Media::Rich) medium.albedo *= scene.media[hit.instance].color(ray.at(hit.t));
    found = medium.emission * (splat(1.0f) - medium.albedo);
    point.set_medium(medium, ray.at(hit.t), ray.direction);
  } else {
    const bool is_isosurface = Kind == Media::Rich && is_on_isosurface(hit);
    const Surface surface = is_isosurface ? isosurface_at(scene, ray, hit, view.mode == RenderMode::Voxels)
                                          : surface_at(scene, scene.surfaces, ray, hit);
    if (scene.shapes[surface.shape].appearance.emits()) {  // isosurfaces are not among the lights
      found = is_isosurface ? emitted(scene, surface, -ray.direction)
                            : surface_light(scene, ray, surface, path.history.scatter_pdf);
    }
    if (goes_on) point.set_surface(scene, surface, -ray.direction);
  }
  add_light(view, {path.throughput.value * found, path.throughput.pixel}, depth);
  if (!goes_on) return false;

  const VertexRandoms u = draw_vertex_randoms(view, path);
  if (ShadowRay shadow; aim_at_light<Kind>(scene, path, point, u, shadow)) cast(shadow);
  if (!scatter(point, u, path)) return false;
  // The raymarcher's modes follow mirrors and glass, but light all else directly: the next ray only looks for lights.
  if (Kind == Media::Rich && view.mode != RenderMode::PathTrace && path.history.scatter_pdf > 0)
    path.history.key.depth = static_cast<uint16_t>(view.max_depth);
  return true;
}

}  // namespace sundog
