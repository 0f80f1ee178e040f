#include "renderer/scheduler.h"

namespace sundog {
namespace {

/// The finishing stage takes over once no new paths come and this share of the device's capacity is left.
constexpr uint32_t finishing_divisor = 64;

/// The stages of one bounce.
std::vector<Stage> round_stages(const RenderView& view) {
  const bool marches = view.mode == RenderMode::March && view.scene.has_media();
  const bool has_isosurfaces = view.traces_isosurfaces();
  std::vector<Stage> stages;
  if (view.traces_surfaces()) stages.push_back(Stage::Trace);
  if (has_isosurfaces) stages.push_back(Stage::TraceIsosurfaces);
  if (view.scene.has_media()) stages.push_back(marches ? Stage::March : Stage::Collide);
  stages.push_back(Stage::Shade);
  if (view.traces_surfaces()) stages.push_back(Stage::TraceShadows);
  if (has_isosurfaces) stages.push_back(Stage::ShadowIsosurfaces);
  stages.push_back(marches ? Stage::DeliverMarched : Stage::Deliver);
  return stages;
}

}  // namespace

PathSource::Range PathSource::take(uint32_t wanted) {
  const std::scoped_lock lock(mutex_);
  if (on_progress_ && !is_stopped_ && next_ > 0)
    is_stopped_ = !on_progress_(static_cast<double>(next_) / static_cast<double>(total_));
  const Range range{next_, is_stopped_ ? 0 : static_cast<uint32_t>(min<uint64_t>(wanted, total_ - next_))};
  next_ += range.count;
  return range;
}

void prepare_stages(Backend& backend, const RenderView& view) {
  if (is_flat(view.mode)) {
    backend.prepare(Stage::Inspect, view);
    return;
  }
  backend.prepare(Stage::Generate, view);
  for (const Stage stage : round_stages(view)) backend.prepare(stage, view);
  if (can_finish(view)) backend.prepare(Stage::Finish, view);
}

uint64_t run_inspection(Backend& backend, Memory& memory, const RenderView& view, uint32_t batch, PathSource& source) {
  uint64_t rays = 0;
  for (PathSource::Range range = source.take(batch); range.count > 0; range = source.take(batch)) {
    backend.run(Stage::Inspect, view, {.first_new_number = range.first, .new_count = range.count},
                min(range.count, view.width * view.height));
    memory.read(
        Span{view.film.nonfinite, backend.is_gpu() ? 1U : 0U});  // waits, so that progress and time limits are true
    rays += range.count;
  }
  return rays;
}

uint64_t run_wavefront(Backend& backend, Memory& memory, const RenderView& view, Wavefront wave, PathSource& source) {
  const std::vector<Stage> stages = round_stages(view);
  uint64_t rays = 0;
  for (uint32_t live = 0;;) {
    const uint32_t room = wave.capacity() - live;
    const PathSource::Range fresh = source.take(room);
    wave.first_new_slot = live;
    wave.first_new_number = fresh.first;
    live += fresh.count;
    if (live == 0) return rays;

    Counters counters{.paths = live};
    memory.upload(wave.counters, &counters, sizeof(counters));
    if (fresh.count > 0) backend.run(Stage::Generate, view, wave, fresh.count);
    if (fresh.count == 0 && room > 0 && can_finish(view) && live <= backend.preferred_capacity() / finishing_divisor) {
      backend.run(Stage::Finish, view, wave, live);
    } else {
      for (const Stage stage : stages)
        backend.run(stage, view, wave, reads_shadow_queue(stage) ? live * wave.shadows_per_path() : live);
      rays += live;
    }
    memory.download(&counters, wave.counters, sizeof(counters));
    rays += counters.shadows + static_cast<uint64_t>(counters.finishing_rays);
    live = counters.survivors;
    std::swap(wave.current, wave.next);
  }
}

}  // namespace sundog
