// Every thread runs a wavefront of its own, small enough to stay in its cache.
#include <fmt/core.h>
#include <unistd.h>

#include "core/parallel.h"
#include "core/stopwatch.h"
#include "renderer/backend.h"

// Inlining a whole stage, as the kernels do, makes it half as fast again. Sanitizers would take minutes over that.
#ifdef NDEBUG
#define SUNDOG_FLATTEN [[gnu::flatten]]
#else
#define SUNDOG_FLATTEN
#endif

namespace sundog {
namespace {

template <Query Wanted>
void trace_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  using Queue = TraceQueue<Wanted>;
  Queue::answer(wave, i, trace_surfaces<Wanted>(view.scene, Queue::rays(wave).ray(i), Queue::ignored(wave, i)));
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

template <bool IsShadow>
auto flight_loop(const RenderView& view) {
  return view.scene.lone_medium.transfer.empty() ? run_range<lone_flight_entry<LoneFlight<IsShadow, LinearDensity>>>
                                                 : run_range<lone_flight_entry<LoneFlight<IsShadow, MappedDensity>>>;
}

auto stage_loop(Stage stage, const RenderView& view) {
  if (is_lone_flight(stage, view)) return stage == Stage::Deliver ? flight_loop<true>(view) : flight_loop<false>(view);
  const bool is_lone = is_lone_march(view);
  switch (stage) {
    case Stage::Generate: return run_range<generate_entry>;
    case Stage::Trace: return run_range<trace_entry<Query::Closest>>;
    case Stage::Collide: return run_range<collide_entry<>>;
    case Stage::Shade:
      return view.scene.materials.looks == Looks::Classic ? run_range<shade_entry<Media::Rich, Looks::Classic>>
                                                          : run_range_with_calls<shade_entry<>>;
    case Stage::TraceShadows: return run_range<trace_entry<Query::Any>>;
    case Stage::Deliver: return run_range<deliver_entry<true>>;
    case Stage::TraceIsosurfaces: return run_range_with_calls<isosurface_entry>;
    case Stage::ShadowIsosurfaces: return run_range_with_calls<isosurface_shadow_entry>;
    case Stage::March:
      return is_lone ? run_range_with_calls<march_entry<true>> : run_range_with_calls<march_entry<false>>;
    case Stage::DeliverMarched:
      return is_lone ? run_range_with_calls<deliver_marched_entry<true>>
                     : run_range_with_calls<deliver_marched_entry<false>>;
    case Stage::Inspect:
      return is_lone_opacity(view) ? run_range<inspect_entry<true>> : run_range_with_calls<inspect_entry<false>>;
    case Stage::Finish: break;
  }
  return run_range_with_calls<finish_entry>;
}

class CpuBackend final : public Backend {
 public:
  std::string name() const override {
    return fmt::format("cpu ({} thread{})", thread_count(), thread_count() == 1 ? "" : "s");
  }
  bool is_gpu() const override { return false; }
  std::unique_ptr<Memory> make_memory() override { return std::make_unique<HostMemory>(); }
  size_t free_bytes() const override { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE)); }
  size_t wavefront_count() const override { return thread_count(); }
  uint32_t preferred_capacity() const override { return 2048; }

  void run(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) override {
    if (reads_shadow_queue(stage)) count = wave.counters->shadows;
    // Tracing appends to no queue, so all threads can share a large batch of it.
    const bool is_tracing = stage == Stage::Trace || stage == Stage::TraceShadows;
    parallel_ranges(count, is_tracing ? preferred_capacity() : count,
                    [&](size_t begin, size_t end) { stage_loop(stage, view)(view, wave, begin, end); });
  }

  double run_timed(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) override {
    const Stopwatch stopwatch;
    run(stage, view, wave, count);
    return stopwatch.seconds();
  }

  void resolve(const RenderView& view, uint64_t paths, Span<Rgb> image) override {
    parallel_for(image.size, [&](size_t i) { resolve_entry(view, paths, image, static_cast<uint32_t>(i)); }, 4096);
  }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace sundog
