// Each stage's work on one queue entry. Both back ends loop over these.
#pragma once

#include "renderer/queues.h"
#include "shaders/generate.h"
#include "shaders/shade.h"
#include "shaders/shadow.h"

namespace sundog {

enum class Stage : uint8_t { Generate, Trace, Collide, Shade, TraceShadows, Deliver, Finish };

/// The finishing stage returns a path to the queue after so many bounces, which bounds the length of a launch.
constexpr int finishing_bounces = 32;

/// How the two tracing stages read their rays and write their answers.
template <Query Wanted>
struct TraceQueue {
  static constexpr bool is_shadow = Wanted == Query::Any;

  SUNDOG_HD static uint32_t size(const Wavefront& wave) {
    return is_shadow ? wave.counters->shadows : wave.counters->paths;
  }
  SUNDOG_HD static uint32_t& cursor(const Wavefront& wave) {
    return is_shadow ? wave.counters->any_cursor : wave.counters->closest_cursor;
  }
  SUNDOG_HD static const RayQueue& rays(const Wavefront& wave) {
    return is_shadow ? wave.shadows.rays : wave.current.rays;
  }

  SUNDOG_HD static Ignored ignored(const Wavefront& wave, uint32_t i) {
    return {rays(wave).starts[i].source, is_shadow ? wave.shadows.targets[i] : no_index};
  }

  SUNDOG_HD static void answer(const Wavefront& wave, uint32_t i, const Hit& hit) {
    if (is_shadow) {
      wave.shadows.blocked[i] = hit.found() ? 1 : 0;
    } else {
      wave.hits[i] = hit;
    }
  }
};

template <Query Wanted>
SUNDOG_HD Hit trace_surfaces(const SceneView& scene, const Ray& ray, Ignored ignored) {
  return scene.surfaces.is_plain ? traverse<Wanted, true>(scene.surfaces, ray, ignored)
                                 : traverse<Wanted, false>(scene.surfaces, ray, ignored, AlphaFilter{&scene});
}

SUNDOG_HD void generate_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  wave.current.store(wave.first_new_slot + i, generate_path(view, wave.first_new_number + i));
}

SUNDOG_HD void collide_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  PathState path = wave.current.load(i);
  Hit hit = wave.hits[i];
  collide_in_media(view, path, hit);
  wave.current.throughputs[i] = path.throughput;
  wave.current.histories[i] = path.history;
  wave.hits[i] = hit;
}

SUNDOG_HD void shade_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  PathState path = wave.current.load(i);
  const auto cast = [&wave](const ShadowRay& shadow) { wave.shadows.store(take_slot(wave.counters->shadows), shadow); };
  if (shade(view, path, wave.hits[i], cast)) wave.next.store(take_slot(wave.counters->survivors), path);
}

template <bool HasMedia>
SUNDOG_HD void deliver_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  if (wave.shadows.blocked[i] == 0) deliver_light<HasMedia>(view, wave.shadows.load(i));
}

/// All stages in one loop, for the last few paths: a launch for each of their bounces would find the GPU idle.
/// The same functions on the same numbers give the same bits as the separate stages.
SUNDOG_HD void finish_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  const SceneView& scene = view.scene;
  PathState path = wave.current.load(i);
  int64_t rays = 0;
  bool is_alive = true;
  for (int bounce = 0; is_alive && bounce < finishing_bounces; ++bounce) {
    Hit hit = trace_surfaces<Query::Closest>(scene, path.ray(), {path.start.source});
    if (scene.has_media()) collide_in_media(view, path, hit);
    ShadowRay shadow{};
    bool has_shadow = false;
    is_alive = shade(view, path, hit, [&](const ShadowRay& cast) {
      shadow = cast;
      has_shadow = true;
    });
    rays += has_shadow ? 2 : 1;
    if (has_shadow && !trace_surfaces<Query::Any>(scene, shadow.ray(), {shadow.start.source, shadow.target}).found()) {
      deliver_light<true>(view, shadow);
    }
  }
  atomic_add(wave.counters->finishing_rays, rays);
  if (is_alive) wave.next.store(take_slot(wave.counters->survivors), path);
}

/// The mean of a pixel's samples, after the first `paths` path numbers were rendered.
SUNDOG_HD void resolve_entry(const RenderView& view, uint64_t paths, Span<Rgb> image, uint32_t order) {
  const uint32_t pixels = view.width * view.height, pixel = pixel_in_order(order, view.width, view.height);
  image[pixel] = film_mean(view.film, pixel, static_cast<uint32_t>(paths / pixels) + (order < paths % pixels ? 1 : 0));
}

}  // namespace sundog
