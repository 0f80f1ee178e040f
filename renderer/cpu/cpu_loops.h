// What the kernels are to a GPU: loops over the entries of a stage. For the two builds of the CPU back end alone.
#pragma once

#include <stdexcept>

#include "renderer/checks/test_jobs.h"
#include "renderer/guiding/guided_stages.h"

// Inlining a whole stage, as the kernels do, makes it half as fast again. Sanitizers and checks would take minutes
// over that.
#if defined(NDEBUG) && !defined(SUNDOG_CHECKED)
#define SUNDOG_FLATTEN [[gnu::flatten]]
#else
#define SUNDOG_FLATTEN
#endif

namespace sundog {

template <Query Wanted>
void trace_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  using Queue = TraceQueue<Wanted>;
  Queue::answer(view.scene, wave, i,
                trace_surfaces<Wanted>(view.scene, Queue::rays(wave).ray(i),
                                       Queue::ignored(wave, i, view.scene.has_shadowless), Queue::pixel(wave, i)));
}

template <auto Entry>
SUNDOG_FLATTEN void run_range(const RenderView& view, const Wavefront& wave, size_t begin, size_t end) {
  for (size_t i = begin; i < end; ++i) Entry(view, wave, static_cast<uint32_t>(i));
}

/// For stages that hold several copies of the traversals and walks, which would take minutes to compile inline.
template <auto Entry>
void run_range_with_calls(const RenderView& view, const Wavefront& wave, size_t begin, size_t end) {
  for (size_t i = begin; i < end; ++i) Entry(view, wave, static_cast<uint32_t>(i));
}

inline auto stage_loop(Stage stage, const RenderView& view) {
  if (is_flight(stage, view))
    return with_flight_job(stage, view, []<class Job>() { return run_range<flight_entry<Job>>; });
  const bool is_lone = is_lone_march(view);
  switch (stage) {
    case Stage::Generate:
      if (view.light_paths.is_tracing) return run_range_with_calls<light_path_entry>;
      return view.training.paths > 0 ? run_range_with_calls<training_path_entry> : run_range<generate_entry>;
    case Stage::Camera:
      return view.scene.surfaces.is_plain ? run_range<camera_entry<true>> : run_range<camera_entry<false>>;
    case Stage::Trace: return run_range<trace_entry<Query::Closest>>;
    case Stage::Collide: return run_range<collide_entry<>>;
    case Stage::Shade:
      if (view.light_paths.is_tracing)
        return run_range_with_calls<shade_entry<Media::Rich, ShadingTier::Layered, LightPathShading>>;
      if (view.guide.is_in_use())
        return run_range_with_calls<shade_entry<Media::Rich, ShadingTier::Layered, GuidedShading>>;
      if constexpr (is_checked_build) return run_range_with_calls<shade_entry<>>;
      return view.scene.materials.tier == ShadingTier::Classic
                 ? run_range<shade_entry<Media::Rich, ShadingTier::Classic>>
                 : run_range_with_calls<shade_entry<>>;
    case Stage::TraceShadows: return run_range<trace_entry<Query::Any>>;
    case Stage::Deliver: return run_range<deliver_entry<true>>;
    case Stage::TraceIsosurfaces: return run_range_with_calls<isosurface_entry>;
    case Stage::ShadowIsosurfaces: return run_range_with_calls<isosurface_shadow_entry>;
    case Stage::March:
      return is_lone ? run_range_with_calls<march_entry<true>> : run_range_with_calls<march_entry<false>>;
    case Stage::DeliverMarched: return run_range_with_calls<deliver_marched_entry>;
    case Stage::Inspect:
      return is_lone_opacity(view) ? run_range<inspect_entry<true>> : run_range_with_calls<inspect_entry<false>>;
    case Stage::Coverage: return run_range_with_calls<coverage_entry>;
    case Stage::EstimateNoise: return run_range_with_calls<noise_entry>;
    case Stage::Passes:
      return view.pass_group == PassGroup::Mattes ? run_range_with_calls<pass_entry<render_matte_pixel>>
                                                  : run_range_with_calls<pass_entry<>>;
    case Stage::Interior: return run_range_with_calls<interior_entry>;
    case Stage::Panes: return run_range_with_calls<pane_entry>;
    case Stage::Learn: return run_range_with_calls<learn_entry>;
    case Stage::Group:  // it shades paths in their own order
    case Stage::Count: throw std::logic_error("the CPU has no such stage");
    case Stage::Finish: break;
  }
  if (view.guide.is_in_use()) return run_range_with_calls<finish_entry<ShadingTier::MetalRough, GuidedShading>>;
  return view.scene.materials.tier == ShadingTier::Classic
             ? run_range_with_calls<finish_entry<ShadingTier::Classic>>
             : run_range_with_calls<finish_entry<ShadingTier::MetalRough>>;
}

/// In the checked build, a failure ends one entry and the rest go on.
template <class Entry>
void run_checked(CheckLog* log, uint32_t pixel, const Entry& entry) {
  begin_checks(log, pixel);
  try {
    entry();
  } catch (const CheckFailed&) {  // NOLINT(bugprone-empty-catch): it is in the log
  }
}

inline void run_stage_range(Stage stage, const RenderView& view, const Wavefront& wave, size_t begin, size_t end) {
  const auto loop = stage_loop(stage, view);
  if (!is_checked_build && !view.needs_exposure()) return loop(view, wave, begin, end);
  RenderView exposed = view;
  for (size_t i = begin; i < end; ++i) {
    const auto run_entry = [&] {
      expose_entry(stage, queue_of(stage), exposed, wave, static_cast<uint32_t>(i));
      loop(exposed, wave, i, i + 1);
    };
    is_checked_build
        ? run_checked(view.checks, entry_pixel(queue_of(stage), view, wave, static_cast<uint32_t>(i)), run_entry)
        : run_entry();
  }
}

inline void run_test_range(const TestJob& job, size_t begin, size_t end) {
  for_test_kind(job.kind, [&]<TestJob::Kind Kind>() {
    for (size_t i = begin; i < end; ++i)
      run_checked(job.checks, no_pixel, [&] { test_entry<Kind>(job, static_cast<uint32_t>(i)); });
  });
}

}  // namespace sundog
