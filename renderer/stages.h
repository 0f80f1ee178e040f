// Each stage's work on one queue entry. Both back ends loop over these.
#pragma once

#include <string_view>

#include "renderer/flights.h"
#include "shaders/coverage.h"
#include "shaders/inspect.h"
#include "shaders/isosurfaces.h"
#include "shaders/march.h"
#include "shaders/mattes.h"
#include "shaders/noise.h"
#include "shaders/shade.h"
#include "shaders/shadow.h"
#include "shaders/walk.h"

namespace sundog {

enum class Stage : uint8_t {
  Generate,
  Camera,
  Trace,
  Collide,
  Shade,
  TraceShadows,
  Deliver,
  Finish,
  TraceIsosurfaces,
  ShadowIsosurfaces,
  March,
  DeliverMarched,
  Inspect,
  Coverage,
  EstimateNoise,
  Passes,
  Group,
  Learn,
  Interior,
  Panes,
  Count
};

/// What a stage's entries are. The lengths of the queues are known on the device alone.
enum class Reads : uint8_t { Paths, Shadows, Numbers, NewPaths, Image };

struct StageFacts {
  Stage stage;
  Reads queue;
  std::string_view activity;  ///< For messages.
};

/// A new stage also needs a row in cuda/kernel_table.h and a loop in cpu/cpu_loops.h.
inline constexpr StageFacts stage_facts[] = {
    {Stage::Generate, Reads::Numbers, "generating paths"},
    {Stage::Camera, Reads::Numbers, "tracing camera rays"},
    {Stage::Trace, Reads::Paths, "tracing rays"},
    {Stage::Collide, Reads::Paths, "tracking media"},
    {Stage::Shade, Reads::Paths, "shading"},
    {Stage::TraceShadows, Reads::Shadows, "tracing shadow rays"},
    {Stage::Deliver, Reads::Shadows, "delivering light"},
    {Stage::Finish, Reads::Paths, "finishing paths"},
    {Stage::TraceIsosurfaces, Reads::Paths, "tracing isosurfaces"},
    {Stage::ShadowIsosurfaces, Reads::Shadows, "tracing isosurfaces"},
    {Stage::March, Reads::Paths, "marching rays"},
    {Stage::DeliverMarched, Reads::Shadows, "marching shadow rays"},
    {Stage::Inspect, Reads::Numbers, "marching rays"},
    {Stage::Coverage, Reads::NewPaths, "gathering alpha"},
    {Stage::EstimateNoise, Reads::Image, "estimating noise"},
    {Stage::Passes, Reads::Image, "rendering passes"},
    {Stage::Group, Reads::Paths, "grouping paths"},
    {Stage::Learn, Reads::Image, "training the guide"},
    {Stage::Interior, Reads::Paths, "following paths inside solids"},
    {Stage::Panes, Reads::Shadows, "crossing panes"},
};

constexpr bool lists_stages_in_order() {
  size_t row = 0;
  for (const StageFacts& facts : stage_facts) {
    if (facts.stage != static_cast<Stage>(row++)) return false;
  }
  return static_cast<Stage>(row) == Stage::Count;
}
static_assert(lists_stages_in_order());

constexpr Reads queue_of(Stage stage) { return stage_facts[static_cast<size_t>(stage)].queue; }
constexpr bool reads_shadow_queue(Stage stage) { return queue_of(stage) == Reads::Shadows; }
constexpr std::string_view stage_activity(Stage stage) { return stage_facts[static_cast<size_t>(stage)].activity; }

/// `bound` is what the host knows.
SUNDOG_HD uint32_t entry_count(Reads queue, const Wavefront& wave, uint32_t bound) {
  return queue == Reads::Shadows                          ? wave.counters->shadows
         : queue == Reads::Paths && wave.has_camera_paths ? wave.counters->paths
                                                          : bound;
}

/// The number of the camera stage's i-th path. Several samples of a pixel go side by side, since they meet the same
/// nodes and texels.
SUNDOG_HD uint64_t new_path_number(const RenderView& view, const Wavefront& wave, uint32_t i) {
  const uint32_t pixels = view.running_pixels(), together = clamp(wave.new_count / pixels, 1U, 16U),
                 run = together * pixels;
  const uint32_t within = i % run, start = i - within;
  return wave.first_new_number +
         (wave.new_count - start < run ? i : start + within % together * pixels + within / together);
}

/// Otherwise they train the guide, or start at the lights.
SUNDOG_HD bool makes_camera_paths(const RenderView& view) {
  return view.training.paths == 0 && !view.light_paths.is_tracing;
}

/// For the checked build to blame.
SUNDOG_HD uint32_t entry_pixel(Reads queue, const RenderView& view, const Wavefront& wave, uint32_t i) {
  if (!is_checked_build || queue == Reads::Image || !makes_camera_paths(view)) return no_pixel;
  if (queue == Reads::Numbers)
    return pixel_of_path(view, wave.has_camera_paths ? new_path_number(view, wave, i) : wave.first_new_number + i);
  if (queue == Reads::NewPaths) i += wave.first_new_slot;
  const Span<Payload> payloads = queue == Reads::Shadows ? wave.shadows.lights : wave.current.throughputs;
  return i < payloads.size ? payloads.data[i].pixel % max(view.film_pixels(), 1U) : no_pixel;
}

/// Gives the view the time and the wavelengths of a stage's entry.
SUNDOG_HD void expose_entry(Stage stage, Reads queue, RenderView& view, const Wavefront& wave, uint32_t i) {
  if (!view.needs_exposure()) return;
  if (queue == Reads::Shadows) {
    set_shadow_exposure(view, wave.shadows.lights[i].pixel, wave.shadows.keys[i].sample);
  } else if (stage == Stage::Camera) {
    const uint64_t number = new_path_number(view, wave, i);
    set_exposure(view, pixel_of_path(view, number), sample_of_path(view, number));
  } else if (queue == Reads::Paths || queue == Reads::NewPaths) {
    if (queue == Reads::NewPaths) i += wave.first_new_slot;
    if (stage == Stage::Shade && wave.is_grouped) i = wave.shading_order[i];
    set_exposure(view, wave.current.throughputs[i].pixel, wave.current.histories[i].key.sample);
  }
}

inline bool is_lone_march(const RenderView& view) {
  return view.scene.has_lone_medium && view.scene.lone_medium.is_fog;
}

/// Whether flights.h has the stage's work.
inline bool is_flight(Stage stage, const RenderView& view) {
  if (stage == Stage::DeliverMarched) return is_lone_march(view);
  return (stage == Stage::Collide || stage == Stage::Deliver) && view.scene.has_like_volumes &&
         !view.shows_only_surfaces() && (!view.scene.exposure.has_flow || view.scene.has_lone_medium);
}

/// Returns use.template operator()<Job>() for the job of such a stage.
template <class Use>
auto with_flight_job(Stage stage, const RenderView& view, const Use& use) {
  const auto with_density = [&]<bool IsShadow, bool IsLone>() {
    return view.scene.lone_medium.transfer.empty()
               ? use.template operator()<TrackedFlight<IsShadow, IsLone, LinearDensity>>()
               : use.template operator()<TrackedFlight<IsShadow, IsLone, MappedDensity>>();
  };
  const auto with_count = [&]<bool IsShadow>() {
    if (view.scene.exposure.has_flow) return use.template operator()<TrackedFlight<IsShadow, true, FlowingDensity>>();
    return view.scene.has_lone_medium ? with_density.template operator()<IsShadow, true>()
                                      : with_density.template operator()<IsShadow, false>();
  };
  if (stage == Stage::DeliverMarched) return use.template operator()<MarchedShadow>();
  return stage == Stage::Deliver ? with_count.template operator()<true>() : with_count.template operator()<false>();
}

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

  SUNDOG_HD static Ignored ignored(const Wavefront& wave, uint32_t i, bool has_shadowless) {
    const uint32_t source = rays(wave).starts[i].source;
    if (is_shadow) return {source, wave.shadows.targets[i]};
    return {source, has_shadowless && !wave.current.histories.empty() ? wave.current.histories[i].target() : no_index};
  }

  /// Null for a batch of bare rays.
  SUNDOG_HD static const uint32_t* pixel(const Wavefront& wave, uint32_t i) {
    const Payload* const payloads = (is_shadow ? wave.shadows.lights : wave.current.throughputs).data;
    return payloads != nullptr ? &payloads[i].pixel : nullptr;
  }

  SUNDOG_HD static void answer(const SceneView& scene, const Wavefront& wave, uint32_t i, const Hit& hit) {
    if (is_shadow) {
      const bool is_pane = scene.has_panes && is_on_mesh(scene, hit) && scene.shapes[shape_of(scene, hit)].is_pane;
      wave.shadows.blocked[i] = is_pane ? blocked_by_pane : hit.found() ? 1 : 0;
    } else {
      wave.hits[i] = hit;
    }
  }
};

template <Query Wanted>
SUNDOG_HD Hit trace_surfaces(const SceneView& scene, const Ray& ray, Ignored ignored, const uint32_t* pixel) {
  return scene.surfaces.is_plain ? traverse<Wanted, true>(scene.surfaces, ray, ignored)
                                 : traverse<Wanted, false>(scene.surfaces, ray, ignored, AlphaFilter{&scene, pixel});
}

SUNDOG_HD void generate_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  wave.current.store(wave.first_new_slot + i, generate_path(view, wave.first_new_number + i));
}

inline bool has_only_meshes(const RenderView& view) { return !view.scene.has_media() && !view.traces_isosurfaces(); }
/// Then Stage::Coverage takes all paths, and not only the new ones.
inline bool covers_behind_panes(const RenderView& view) { return view.scene.has_thin_panes && view.needs_coverage(); }

inline bool has_camera_stage(const RenderView& view) {
  return has_only_meshes(view) && !covers_behind_panes(view) && view.film.ground_fine.empty() &&
         makes_camera_paths(view);
}

/// Generate, Trace and Coverage in one. Around a single model most camera rays miss, and those never enter the queue.
template <bool Plain>
SUNDOG_HD void camera_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  const SceneView& scene = view.scene;
  PathState path = generate_path(view, new_path_number(view, wave, i));
  const Hit hit = traverse<Query::Closest, Plain>(scene.surfaces, path.ray(), {path.start.source},
                                                  AlphaFilter{&scene, &path.throughput.pixel});
  if (view.needs_coverage()) record_coverage(view, path, hit, [] { return false; });
  if (hit.found()) {
    const uint32_t slot = take_slot(wave.counters->paths);
    wave.current.store(slot, path);
    wave.hits[slot] = hit;
  } else if (!is_black(path.throughput.value)) {
    add_escaped_light(view, path);
  }
}

SUNDOG_HD void isosurface_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  trace_isosurfaces<Query::Closest>(view, wave.current.rays.ray(i), wave.hits[i]);
}

SUNDOG_HD void isosurface_shadow_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  if (wave.shadows.blocked[i] != 0) return;
  Hit hit;
  trace_isosurfaces<Query::Any>(view, wave.shadows.rays.ray(i), hit);
  TraceQueue<Query::Any>::answer(view.scene, wave, i, hit);
}

struct CastIntoQueue {
  const Wavefront* wave;

  SUNDOG_HD void operator()(const ShadowRay& shadow) const {
    wave->shadows.store(take_slot(wave->counters->shadows), shadow);
  }
};

/// Entry i is the i-th of the new paths.
SUNDOG_HD void coverage_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  const uint32_t slot = wave.first_new_slot + i;
  PathState path = wave.current.load(slot);
  if (!path.notes.route.sees_background) return;
  record_coverage(view, path, wave.hits[slot],
                  [&] { return !view.film.ground_fine.empty() && catch_shadow(view, path, CastIntoQueue{&wave}); });
  wave.current.throughputs[slot] = path.throughput;
}

SUNDOG_HD void interior_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  PathState path = wave.current.load(i);
  Hit hit = wave.hits[i];
  if (path.notes.walks()) {
    walk_under_surface(view, path, hit);
  } else {
    resolve_contact(view, path, hit);
  }
  if (path.notes.walks() || path.notes.second_crossing != no_index) wave.current.store(i, path);
  wave.hits[i] = hit;
}

SUNDOG_HD void pane_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  const uint8_t blocked = wave.shadows.blocked[i];
  if (blocked != blocked_by_pane && (blocked != 0 || wave.shadows.notes[i].interior.empty())) return;
  ShadowRay shadow = wave.shadows.load(i);
  wave.shadows.blocked[i] = cross_panes(view, shadow, blocked != 0) ? 0 : 1;
  wave.shadows.lights[i] = shadow.light;
}

/// Entry i is a tile. One that has stopped holds no other back.
SUNDOG_HD void noise_entry(const RenderView& view, const Wavefront& /*wave*/, uint32_t i) {
  view.noise.squared_errors[i] = view.film.stops[i] == 0 ? estimate_tile_error(view, i) : 0;
}

/// Entry i is the pixel at that place after the wavefront's first new number.
template <auto RenderPixel = render_pass_pixel>
SUNDOG_HD void pass_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  RenderView exposed = view;
  RenderPixel(exposed, pixel_in_order(view, static_cast<uint32_t>(wave.first_new_number) + i));
}

template <bool IsLone>
SUNDOG_HD void march_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  PathState path = wave.current.load(i);
  march_through_media<IsLone>(view, path, wave.hits[i] = surface_hit(view, wave, i), CastIntoQueue{&wave});
  wave.current.throughputs[i] = path.throughput;
  wave.current.histories[i] = path.history;
}

SUNDOG_HD void deliver_marched_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  if (wave.shadows.blocked[i] == 0) deliver_marched_light(view, wave.shadows.load(i));
}

/// The flat modes need no queues. Of the wavefront's new path numbers, entry i takes all that fall
/// on the same pixel as number i.
template <bool IsLone>
SUNDOG_HD void inspect_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  const uint32_t pixels = view.running_pixels();
  const uint64_t number = wave.first_new_number + i;
  inspect_pixel<IsLone>(view, pixel_of_path(view, number), static_cast<uint32_t>(number / pixels),
                        (wave.new_count - i - 1) / pixels + 1);
}

inline bool is_lone_opacity(const RenderView& view) {
  const SceneView& scene = view.scene;
  return view.mode == RenderMode::Opacity && scene.has_lone_medium && scene.surfaces.leaves.empty();
}

template <Media Kind = Media::Rich>
SUNDOG_HD void collide_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  PathState path = wave.current.load(i);
  Hit hit = surface_hit(view, wave, i);
  collide_in_media<Kind>(view, path, hit);
  wave.current.throughputs[i] = path.throughput;
  wave.current.histories[i] = path.history;
  wave.hits[i] = hit;
}

/// What a path does at its vertices. guided_stages.h has the others.
struct PlainShading {
  template <Media Kind, ShadingTier Surfaces, class Cast>
  SUNDOG_HD static bool run(const RenderView& view, PathState& path, const Hit& hit, Cast cast) {
    return shade<Kind, Surfaces>(view, path, hit, cast);
  }
};

template <Media Kind, ShadingTier Surfaces, class Shading = PlainShading>
SUNDOG_HD void shade_queued_path(const RenderView& view, const Wavefront& wave, uint32_t i, const Hit& hit) {
  PathState path = wave.current.load(i);
  if (Shading::template run<Kind, Surfaces>(view, path, hit, CastIntoQueue{&wave}))
    wave.next.store(take_slot(wave.counters->survivors), path);
}

template <Media Kind = Media::Rich, ShadingTier Surfaces = ShadingTier::Layered, class Shading = PlainShading>
SUNDOG_HD void shade_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  if (wave.is_grouped) i = wave.shading_order[i];
  shade_queued_path<Kind, Surfaces, Shading>(view, wave, i, wave.hits[i]);
}

template <bool HasMedia, Media Kind = Media::Rich>
SUNDOG_HD void deliver_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  if (wave.shadows.blocked[i] == 0) deliver_light<HasMedia, Kind>(view, wave.shadows.load(i));
}

inline bool can_finish(const RenderView& view) {
  const ShadingTier tier = view.scene.materials.tier;
  if (view.needs_rich_media() || tier == ShadingTier::Layered || view.light_paths.is_tracing) return false;
  if (view.needs_notes() || view.scene.has_holdouts) return false;
  return (!view.has_motion() && !view.needs_exposure()) || (tier == ShadingTier::MetalRough && !view.guide.is_in_use());
}

/// All stages in one loop, for the last few paths: a launch for each of their bounces would find the GPU idle.
/// The same functions on the same numbers give the same bits as the separate stages. It needs can_finish().
template <ShadingTier Surfaces, class Shading = PlainShading>
SUNDOG_HD void finish_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  const SceneView& scene = view.scene;
  PathState path = wave.current.load(i);
  int64_t rays = 0;
  bool is_alive = true;
  for (int bounce = 0; is_alive && bounce < finishing_bounces; ++bounce) {
    Hit hit = trace_surfaces<Query::Closest>(scene, path.ray(), {path.start.source, path.history.target()},
                                             &path.throughput.pixel);
    if (scene.has_media()) collide_in_media<Media::Plain>(view, path, hit);
    ShadowRay shadow{};
    bool has_shadow = false;
    is_alive = Shading::template run<Media::Plain, Surfaces>(view, path, hit, [&](const ShadowRay& cast) {
      shadow = cast;
      has_shadow = true;
    });
    rays += has_shadow ? 2 : 1;
    if (has_shadow &&
        !trace_surfaces<Query::Any>(scene, shadow.ray(), {shadow.start.source, shadow.target}, &shadow.light.pixel)
             .found()) {
      deliver_light<true, Media::Plain>(view, shadow);
    }
  }
  atomic_add(wave.counters->finishing_rays, rays);
  if (is_alive) wave.next.store(take_slot(wave.counters->survivors), path);
}

/// The mean of a pixel's samples, after the first `paths` path numbers were rendered.
SUNDOG_HD void resolve_entry(const RenderView& view, uint64_t paths, Span<Rgb> image, uint32_t order) {
  const uint32_t pixel = pixel_in_order(view, order);
  const Layer value =
      develop_pixel(view.film, pixel, samples_taken(view.film, view.width, view.height, paths, order, view.images));
  image[pixel] = value.color * view.film.sensitivity;
  if (!view.film.alpha.empty()) view.film.alpha[pixel] = value.coverage;
}

}  // namespace sundog
