// The stage at each vertex of a guided path.
//
// Russian roulette goes by what a ray is expected to add to the image's error and to its cost: Rath et al. 2022, "EARS:
// Efficiency-Aware Russian Roulette and Splitting". Paths are not split: in a wavefront that costs more than it gains.
//
// No weight between scattering and shadow rays depends on what was learned. Each learns to sample its own weighted
// share.
#pragma once

#include "shaders/guiding/light_share.h"
#include "shaders/shade.h"

namespace sundog {

/// What a guided path remembers of its start, in the upper halves of two floats.
struct Trail {
  float error_weight = 0;  ///< Of its pixel. 0 until it has met a vertex that is not like a mirror.
  float odds = 0;          ///< As in light_share.h. 0 if no light path could be the same path.

  SUNDOG_HD static Trail of(const PathHistory& history) {
    const uint32_t bits = history.key.depth == 0 ? 0 : float_bits(history.eta_scale);
    return {bits_float(bits & 0xffff0000), bits_float(bits << 16)};
  }

  SUNDOG_HD float packed() const {
    const auto half = [](float value) { return (float_bits(min(value, 1e38f)) + 0x8000) >> 16; };
    return bits_float(half(error_weight) << 16 | half(odds));
  }
};

template <Media Kind, class Point>
class GuidedVertex {
 public:
  SUNDOG_HD GuidedVertex(const RenderView& view, PathState& path, const Point& point)
      : view_(view),
        guide_(view.guide),
        path_(path),
        point_(point),
        steering_(view.guide, point),
        u_(draw_vertex_randoms(view, path)),
        trail_(Trail::of(path.history)) {
    const float throughput = average(abs(path.throughput.value));
    if (trail_.error_weight == 0 && (steering_.outline.breadth > 0 || path.history.key.depth >= roulette_depth))
      trail_.error_weight = steering_.error_weight(guide_, throughput);
    record_.position = point.position();
    record_.depth = path.history.key.depth;
    record_.root = static_cast<uint8_t>(steering_.root);
    record_.carried = throughput * steering_.outline.albedo;
    record_.breadth = steering_.outline.breadth;
    record_.direction_bin = UINT16_MAX;
  }

  SUNDOG_HD const VertexRecord& record() const { return record_; }

  /// As aim_at_light(). The guide warps the random numbers, so it learns alike which lamps, which parts of them and
  /// which parts of the sky can be seen.
  SUNDOG_HD bool aim(ShadowRay& shadow) {
    const SceneView& scene = view_.scene;
    if (!point_.can_sample_lights() || scene.lights.lights.empty()) return false;
    const WarpedPoint warped =
        guide_.lights.sample(steering_.index, {u_.light_point.x, u_.light_choice}, spare_random(0));
    record_.light_bin = static_cast<uint8_t>(warped.bin);
    record_.light_density = warped.density;
    record_.light_survival = 1;
    const BinSample bin = scene.lights.choice.sample(warped.point.y);
    const bool is_sky = bin.bin == 0 && scene.lights.lights[0].kind == Light::Kind::Environment;
    const LightSample light = sample_chosen_light<Kind>(
        scene, bin, point_.position(), {warped.point.x, is_sky ? bin.offset : u_.light_point.y}, u_.fire_cell);
    if (is_black(light.radiance)) return false;
    const BsdfValue scatter = point_.evaluate(light.direction);
    if (is_black(scatter.value)) return false;

    const float compared_pdf = Kind == Media::Rich && light.fire_pdf > 0 ? light.fire_pdf : light.pdf;
    float weight = (light.is_delta ? 1 : mis_weight(compared_pdf, scatter.pdf)) / (light.pdf * warped.density);
    if (view_.light_paths.is_in_use() && light.nominal_radiance > 0 && scatter.pdf > 0) {
      const float odds =
          odds_after(light.direction, scatter.pdf, steering_.preference(guide_, light.direction, scatter.pdf));
      weight *= CameraShare{&view_, point_.position(), light.direction, odds, scatter.pdf}(
          light.nominal_radiance, light.is_at_infinity ? infinity : length(light.end - point_.position()));
    }
    const Spectrum value = path_.throughput.value * scatter.value * (light.radiance * weight);
    const float offered = average(abs(value));
    const float survival = trail_.error_weight == 0 || steering_.cell.mean == 0
                               ? 1
                               : survival_of(offered * max(steering_.cell.visibility, least_visibility),
                                             shadow_ray_cost, least_shadow_survival);
    if (!(offered > 0)) return false;
    record_.light_survival = spare_random(1) < survival ? survival : 0;
    if (record_.light_survival == 0) return false;
    shadow = shadow_from(point_, path_, light, scatter, value * (1 / survival));
    record_.offered = offered / survival;
    return true;
  }

  /// As scatter().
  SUNDOG_HD bool scatter() {
    // In a medium, the guide's errors would multiply over many events.
    const float depth = path_.history.key.depth;
    const float share = steering_.share / (steering_.is_in_medium() ? 1 + square(depth / 6) : 1);
    Choice choice;
    Vec2 on_map;
    if (u_.lobe < share) {
      on_map = guide_.directions.sample(steering_.index, u_.direction, spare_random(0)).point;
      choice.incoming = normalize(map_to_direction(MapLayout::EqualArea, on_map));
    } else {
      choice = point_.choose(min((u_.lobe - share) / (1 - share), below_one), u_.direction);
      if (choice.incoming == Vec3{}) return false;
      on_map = direction_to_map(MapLayout::EqualArea, choice.incoming);
    }
    if (!choice.is_specular) {
      record_.direction_bin = static_cast<uint16_t>(guide_.directions.bin_at(on_map));
      record_.survival = 1;
    }
    const BsdfValue scatter = choice.is_specular ? BsdfValue{choice.specular_weight, 1,
                                                             choice.starts_walk ? choice.specular_weight : Spectrum{}}
                                                 : point_.evaluate(choice.incoming);
    if (!(scatter.pdf > 1e-20f)) return false;
    const float guide_pdf = choice.is_specular ? 0 : steering_.guide_pdf(guide_, on_map);
    const float pdf = mix(scatter.pdf, guide_pdf, share);
    Spectrum throughput = path_.throughput.value * scatter.value * (1 / pdf);
    if (is_black(throughput)) return false;
    if constexpr (is_checked_build) check(is_finite(throughput) && is_finite(choice.incoming), Check::NotFinite);

    const float survival = scattering_survival(average(abs(throughput)) * pdf / scatter.pdf);
    record_.survival = u_.roulette < survival ? survival : 0;
    if (record_.survival == 0) return false;
    throughput *= 1 / survival;
    record_.onward = average(throughput);
    record_.lobe = static_cast<uint16_t>(min(scatter.pdf, 1.0f) * UINT16_MAX);
    if (view_.light_paths.is_in_use())
      trail_.odds = odds_after(choice.incoming, choice.is_specular ? 0 : scatter.pdf,
                               steering_.is_in_medium() ? 1 : pdf / scatter.pdf);
    follow(
        view_, point_,
        {choice.incoming, scatter.value, choice.is_specular ? 0 : scatter.pdf, 1, scatter.diffuse, choice.starts_walk},
        throughput, trail_.packed(), path_);
    return true;
  }

 private:
  /// Bounds on what rare light, which a cell has not seen, can add when it does come.
  static constexpr float least_survival = 0.2f, least_first_survival = 0.5f, least_mirror_survival = 0.7f;
  static constexpr float least_shadow_survival = 0.1f, least_visibility = 0.03f;
  /// Sampled mean squares fall short of the true ones more often than not.
  static constexpr float caution = 1.3f;
  static constexpr float shadow_ray_cost = 0.3f;  ///< In vertices.

  SUNDOG_HD float spare_random(uint32_t number) const {
    return to_unit(hash(hash(float_bits(u_.fire_cell), float_bits(u_.roulette)), number));
  }

  SUNDOG_HD float odds_after(Vec3 direction, float bsdf_pdf, float preference) const {
    if (path_.history.key.depth > 0) return trail_.odds / preference;
    return bsdf_pdf > 0 ? first_vertex_odds(view_, point_, -path_.reach.direction, direction, bsdf_pdf * preference)
                        : 0;
  }

  /// For a ray that adds so much to its pixel, as a root mean square, and costs so many vertices.
  SUNDOG_HD float survival_of(float light, float cost, float least) const {
    return clamp(light * trail_.error_weight * guide_.cost_per_error * inverse_sqrt(cost), least, 1.0f);
  }

  /// `carried` leaves out the guide's weight, which the light in that direction should make up for.
  SUNDOG_HD float scattering_survival(float carried) const {
    const GuideCell& cell = steering_.cell;
    if (trail_.error_weight == 0) return 1;
    if (cell.mean == 0) return path_.history.key.depth + 1U < roulette_depth ? 1 : clamp(sqrtf(carried), 0.25f, 1.0f);
    // A cell knows little of what lies in the one direction that a mirror looks in.
    return survival_of(carried * cell.scattered * caution, cell.cost,
                       mix(least_mirror_survival, path_.history.key.depth == 0 ? least_first_survival : least_survival,
                           sqrtf(record_.breadth)));
  }

  const RenderView& view_;
  const GuideView& guide_;
  PathState& path_;
  const Point& point_;
  const Steering steering_;
  const VertexRandoms u_;
  Trail trail_;
  VertexRecord record_{};
};

/// As shade().
template <Media Kind, ShadingTier Surfaces, class Cast>
SUNDOG_HD bool shade_guided(const RenderView& view, PathState& path, const Hit& hit, Cast cast) {
  const uint32_t depth = path.history.key.depth;
  ScatterPointFor<Surfaces> point;
  const CameraShare share{&view, path.start.origin, path.reach.direction, Trail::of(path.history).odds,
                          path.history.scatter_pdf};
  if (!arrive<Kind>(view, path, hit, point, share)) return false;

  GuidedVertex<Kind, ScatterPointFor<Surfaces>> vertex(view, path, point);
  const TrainingView& training = view.training;
  uint32_t record = no_index, slot_step = 0;
  if (training.paths > 0) {
    const uint32_t own = path.throughput.pixel % training.paths, k = path.throughput.pixel / training.paths / 2;
    training.last_depths[own] = depth + 1;
    if (k < training.max_records && depth == TrainingView::depth_of_record(k)) {
      record = training.place(k, own);
      slot_step = training.paths;
    }
  }
  path.throughput.pixel += slot_step;
  if (ShadowRay shadow; vertex.aim(shadow)) cast(shadow);
  path.throughput.pixel += slot_step;
  const bool goes_on = vertex.scatter();
  if (record != no_index) training.records[record] = vertex.record();
  return goes_on;
}

}  // namespace sundog
