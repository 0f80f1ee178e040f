// The stages of the mode `march`: the light that media absorb, give off and scatter once, by quadrature.
//
// Transmittance and fire are summed at every step. Shadow rays are far dearer, so they start from a few points, spread
// evenly over the opacity that the ray gathers. Each medium is marched by itself, and its light is then dimmed by the
// others. Nothing is approximated but by the length of the steps, so the image converges to the path tracer's.
#pragma once

#include "shaders/light_sampling.h"
#include "shaders/medium.h"
#include "volume/phase.h"

namespace sundog {

/// The key light is sampled at each of a ray's points, and one of the other lights at every second. The lamps of a
/// tree count as one light.
constexpr uint32_t march_points = 8, max_march_shadows = march_points + march_points / 2;

/// One of the stretches that MediumSpans hands out. Any ray with the same start gets the same ones, cut to its length.
struct StretchName {
  uint32_t medium = no_index, source = 0;
  float start = 0;

  SUNDOG_HD bool is(const StretchName& other) const {
    return medium == other.medium && source == other.source && start == other.start;
  }
};

/// Through all media but one stretch. `bound_medium` is the one at the ray's start.
SUNDOG_HD Spectrum march_transmittance(const RenderView& view, const Ray& ray, uint32_t bound_medium, float jitter,
                                       const StretchName& left_out = {}) {
  MediumSpans spans(ray, bound_medium);
  Spectrum passed = Spectrum::flat(1);
  Ray span;
  while (!is_black(passed)) {
    const uint32_t medium = spans.next(view, span);
    if (medium == no_index) break;
    if (!left_out.is({medium, spans.source(), span.t_min}))
      passed *= coarse_transmittance(view.scene.media[medium], span, {view.step, jitter});
  }
  return passed;
}

SUNDOG_HD float shadow_jitter(const RenderView& view, const ShadowRay& shadow) {
  return to_unit(hash(hash(view.lone_pixel(shadow.light.pixel), shadow.key.sample), shadow.start.origin));
}

SUNDOG_HD void deliver_marched_light(const RenderView& view, const ShadowRay& shadow) {
  const Spectrum passed =
      march_transmittance(view, shadow.ray(), shadow.key.medium_index(), shadow_jitter(view, shadow));
  add_light(view, {shadow.light.value * passed, shadow.light.pixel}, 1);
}

/// Averaged over the channels.
SUNDOG_HD float mean_opacity(Spectrum extinction, float column) { return 1 - average(exp(extinction * -column)); }

/// The inverse of mean_opacity(). It is concave, so Newton's method comes from below and never overshoots.
SUNDOG_HD float column_for_opacity(Spectrum extinction, float opacity) {
  float column = -logf(1 - min(opacity, below_one)) / max_component(extinction);
  SUNDOG_NO_UNROLL
  for (int i = 0; i < 24 && !is_gray(extinction); ++i)
    column +=
        (opacity - mean_opacity(extinction, column)) / max(average(extinction * exp(extinction * -column)), 1e-36f);
  return clamp(column, 1e-36f, 1e30f);
}

/// Marches one ray of a path. The first pass sums each medium's opacity and fire; the second places the points.
template <bool IsLone, class Cast>
class RayMarch {
 public:
  SUNDOG_HD RayMarch(const RenderView& view, const PathState& path, float length, Cast cast)
      : view_(view), path_(path), ray_{path.start.origin, 0, path.reach.direction, length}, cast_(cast) {
    draw_pairs(view, path.throughput.pixel, path.history.key, Purpose::Collision, u_);
  }

  /// Adds the media's own light to the film, casts the shadow rays, and returns the transmittance.
  SUNDOG_HD Spectrum run(uint32_t& final_medium) {
    Spectrum transmittance{};
    bool needs_points = path_.history.key.depth < view_.max_depth;
    SUNDOG_NO_UNROLL
    for (int pass = 0; pass < 2; ++pass) {
      std::conditional_t<IsLone, LoneSpan, MediumSpans> spans(ray_, path_.history.key.medium_index());
      Spectrum passed = Spectrum::flat(1);
      float total = 0;
      uint32_t stretches = 0;
      Ray span;
      for (uint32_t index = spans.next(view_, span); index != no_index; index = spans.next(view_, span)) {
        const MediumView& medium = medium_at(index);
        // What lies behind the media so far gets fewer points, but never none: it may only overlap them.
        const float share = max(average(passed), 0.05f);
        float end = infinity;
        const float column = march_stretch({index, spans.source(), span.t_min}, span, pass == 1, total, share, end);
        const Spectrum extinction = to_spectrum(medium.properties.extinction);
        total = madd(share, mean_opacity(extinction, column), total);
        passed *= marched_transmittance(extinction, column);
        if (end < spans.end()) spans.shorten(end);
        needs_points |= medium.fire.burns() || !is_black(medium.properties.emission);
        ++stretches;
      }
      if (pass == 1) break;
      transmittance = passed;
      final_medium = spans.final_medium(view_.scene);
      spacing_ = total / march_points;
      has_others_ = !IsLone && stretches > 1;
      if (!needs_points) break;
    }
    add_light(view_, {path_.throughput.value * glow_, path_.throughput.pixel}, path_.history.key.depth);
    return transmittance;
  }

 private:
  SUNDOG_HD const MediumView& medium_at(uint32_t index) const {
    return IsLone ? view_.scene.lone_medium : view_.scene.media[index];
  }

  /// Returns the column, and sets `end` if the stretch turns opaque. `before` is the weighted opacity so far.
  SUNDOG_HD float march_stretch(const StretchName& name, const Ray& span, bool is_second, float before, float share,
                                float& end) {
    const MediumView& medium = medium_at(name.medium);
    const Spectrum extinction = to_spectrum(medium.properties.extinction);
    const MarchStep step{view_.step, u_[0].x};
    const float opaque = opaque_column(extinction);
    bool has_fire = is_second && medium.fire.burns();
    ColumnMarch march(medium, span, step);
    while (true) {
      // Fire is one more point, so that the others' transmittance is inlined once.
      Spectrum weight{};
      float t = 0;
      if (has_fire) {
        const MarchedFire fire = march_fire(medium, span, step, path_.history.scatter_pdf, u_[1].x);
        weight = fire.light;
        t = fire.distance;
      } else {
        const bool has_point = is_second && point_ < march_points && spacing_ > 0;
        if (is_black(extinction) || (is_second && !has_point && !has_others_)) return 0;
        const float opacity = ((static_cast<float>(point_) + u_[0].y) * spacing_ - before) / share;
        const float wanted = has_point ? min(column_for_opacity(extinction, opacity), opaque) : opaque;
        if (!march.reach(medium, wanted)) return march.column();
        t = march.distance_of(medium, wanted);
        if (wanted == opaque) {
          end = t;
          return opaque;
        }
        const Spectrum density = extinction * exp(extinction * -wanted);
        weight = density * (spacing_ / (share * max(average(density), 1e-36f)));
      }
      const Ray lead{ray_.origin, 0, ray_.direction, t};
      if (!IsLone && has_others_ && !is_black(weight))
        weight *=
            march_transmittance(view_, lead, path_.history.key.medium_index(), fraction(u_[0].x + golden_step), name);
      if (has_fire) {
        glow_ += weight;
        has_fire = false;
        continue;
      }
      const Spectrum albedo = to_spectrum(medium.properties.albedo * medium.color(march.value(), ray_.at(t)));
      glow_ += weight * to_spectrum(medium.properties.emission) * (Spectrum::flat(1) - albedo);
      if (path_.history.key.depth < view_.max_depth) light_point(lead, weight * albedo, medium.properties.anisotropy);
      ++point_;
    }
  }

  /// At the end of `lead`.
  SUNDOG_HD void light_point(const Ray& lead, Spectrum weight, float anisotropy) {
    const SceneView& scene = view_.scene;
    if (is_black(weight) || scene.lights.lights.empty()) return;
    PathKey key = path_.history.key;
    if (!IsLone) key.medium = static_cast<uint16_t>(bound_medium_at_end(scene, lead, key.medium_index()));
    const Vec3 position = lead.at(lead.t_max);
    const bool has_second = scene.lights.choice.bins() > 1 && (point_ % 2 == 0) == (u_[1].y < 0.5f);
    SUNDOG_NO_UNROLL
    for (uint32_t which = 0; which < (has_second ? 2U : 1U); ++which) {
      const uint32_t seed = hash(pixel_seed(view_, path_.throughput.pixel, key, Purpose::Vertex), 4 + which);
      const uint32_t number = (key.sample * march_points + point_) >> which;
      const Vec2 u = sobol_point(number, seed), u_choice = sobol_point(number, hash(seed));
      BinSample choice =
          which == 0 ? BinSample{scene.lights.key, 1, u_choice.x} : choose_other_light(scene.lights, u_choice.x);
      if (which == 1) choice.probability /= 2;
      const LightSample light = sample_chosen_light<Media::Rich>(scene, choice, position, u, u_choice.y, true);
      if (is_black(light.radiance)) continue;
      const float phase = evaluate_phase(anisotropy, dot(ray_.direction, light.direction));
      cast_(shadow_towards(
          light, {position, no_index},
          {path_.throughput.value * weight * light.radiance * (phase / light.pdf), path_.throughput.pixel}, key));
    }
  }

  const RenderView& view_;
  const PathState& path_;
  Ray ray_;
  Cast cast_;
  Vec2 u_[2];
  Spectrum glow_{};
  float spacing_ = 0;  ///< Of the points, in weighted opacity.
  uint32_t point_ = 0;
  bool has_others_ = false;
};

/// Calls cast(shadow ray) up to max_march_shadows times, and dims the path by what it passes before `hit`.
template <bool IsLone, class Cast>
SUNDOG_HD void march_through_media(const RenderView& view, PathState& path, const Hit& hit, Cast cast) {
  uint32_t medium = no_index;
  const Spectrum transmittance = RayMarch<IsLone, Cast>(view, path, hit.t, cast).run(medium);
  path.throughput.value *= transmittance;
  path.history.key.medium = static_cast<uint16_t>(medium);
}

}  // namespace sundog
