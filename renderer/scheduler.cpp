#include "renderer/scheduler.h"

#include <algorithm>
#include <utility>

#include "core/stopwatch.h"

namespace sundog {
namespace {

/// The finishing stage takes over once no new paths come and this share of the device's capacity is left.
constexpr uint32_t finishing_divisor = 64;
/// That share of the capacity still gives each multiprocessor a thousand threads: fewer would take no less time.
constexpr uint32_t least_launch_divisor = 32;
constexpr double max_launch_growth = 4;

/// Says in which rounds sorting the paths by their shading code repays its cost. The image does not depend on that.
class GroupingRule {
 public:
  GroupingRule(const Backend& backend, const RenderView& view, const Wavefront& wave)
      : least_paths_(backend.has_grouping_stage() && !view.scene.surfaces.leaves.empty() &&
                             !wave.shading_order.empty() && wave.capacity() <= UINT32_MAX / max_shading_groups
                         ? backend.preferred_capacity() / least_launch_divisor
                         : UINT32_MAX) {}

  bool applies(uint32_t paths) const { return paths >= least_paths_ && pause_ == 0; }

  /// Where nearly all paths were in one group, it is not tried again for a while.
  void record(const Counters& counters) {
    constexpr uint32_t pause_rounds = 8;
    const uint32_t largest = std::ranges::max(counters.group_sizes);
    pause_ = largest > counters.paths - counters.paths / 16 ? pause_rounds : max(pause_, 1U) - 1;
  }

 private:
  uint32_t least_paths_, pause_ = 0;
};

bool casts_shadows(Stage stage) { return stage == Stage::March || stage == Stage::Coverage || stage == Stage::Shade; }

/// The stages of one bounce.
std::vector<Stage> round_stages(const RenderView& view, bool uses_camera_stage) {
  const bool marches = view.mode == RenderMode::March && view.scene.has_media();
  const bool has_isosurfaces = view.traces_isosurfaces();
  std::vector<Stage> stages =
      uses_camera_stage ? std::vector{Stage::Trace, Stage::Camera} : std::vector{Stage::Generate};
  if (!uses_camera_stage && view.traces_surfaces()) stages.push_back(Stage::Trace);
  if (has_isosurfaces) stages.push_back(Stage::TraceIsosurfaces);
  if (view.scene.has_media()) stages.push_back(marches ? Stage::March : Stage::Collide);
  if (view.has_interiors()) stages.push_back(Stage::Interior);
  if (!uses_camera_stage && view.needs_coverage()) stages.push_back(Stage::Coverage);
  stages.push_back(Stage::Shade);
  if (view.traces_surfaces()) stages.push_back(Stage::TraceShadows);
  if (view.scene.has_panes || view.scene.has_containers) stages.push_back(Stage::Panes);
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

LaunchPace::LaunchPace(const Backend& backend)
    : is_paced_(backend.is_gpu()),
      least_(max(backend.preferred_capacity() / least_launch_divisor, 1U)),
      limit_(backend.has_watchdog() ? least_ : UINT32_MAX) {}

void LaunchPace::record(uint32_t paths, double seconds) {
  // A launch far below the limit is mostly overhead, and tells nothing unless it is slow all the same.
  if (!is_paced_ || (paths < limit_ / 2 && seconds < round_seconds)) return;
  const double fitting = paths * min(round_seconds / seconds, max_launch_growth);
  limit_ = static_cast<uint32_t>(clamp<double>(fitting, least_, UINT32_MAX));
}

void prepare_stages(Backend& backend, const RenderView& view) {
  if (is_flat(view.mode)) {
    backend.prepare(Stage::Inspect, view);
    return;
  }
  if (has_camera_stage(view)) backend.prepare(Stage::Camera, view);
  for (const Stage stage : round_stages(view, false)) backend.prepare(stage, view);
  if (can_finish(view)) backend.prepare(Stage::Finish, view);
}

uint64_t run_inspection(Backend& backend, Memory& memory, const RenderView& view, uint32_t batch, PathSource& source,
                        LaunchPace& pace) {
  uint64_t rays = 0;
  while (true) {
    const PathSource::Range range = source.take(min(batch, pace.limit()));
    if (range.count == 0) return rays;
    const Stopwatch stopwatch;
    backend.run(Stage::Inspect, view, {.first_new_number = range.first, .new_count = range.count},
                min(range.count, view.running_pixels()));
    memory.read(
        Span{view.film.nonfinite, backend.is_gpu() ? 1U : 0U});  // waits, so that progress and time limits are true
    pace.record(range.count, stopwatch.seconds());
    rays += range.count;
  }
}

uint64_t run_wavefront(Backend& backend, Memory& memory, const RenderView& view, Wavefront wave, PathSource& source,
                       LaunchPace& pace) {
  wave.has_camera_paths = has_camera_stage(view);
  // The counts are final once a round is shaded. Its shadow rays then go aside, and keep the GPU busy while the host
  // reads those counts and launches the next round.
  const std::unique_ptr<SideQueue> side = wave.earlier_counters != nullptr ? backend.make_side_queue() : nullptr;
  const auto run = [&](Stage stage, uint32_t count) {
    if (stage == Stage::Coverage && covers_behind_panes(view)) count += std::exchange(wave.first_new_slot, 0);
    if (count == 0) return;
    if (side && reads_shadow_queue(stage)) return side->run(stage, view, wave, count);
    if (stage == Stage::Shade && wave.is_grouped) backend.run(Stage::Group, view, wave, count);
    if (side && casts_shadows(stage)) side->join();
    backend.run(stage, view, wave, count);
  };
  GroupingRule grouping(backend, view, wave);
  uint64_t rays = 0;
  for (uint32_t live = 0;;) {
    const uint32_t room = clamp(pace.limit(), live, wave.capacity()) - live;
    const PathSource::Range fresh = source.take(room);
    wave.first_new_slot = live;
    wave.first_new_number = fresh.first;
    wave.new_count = fresh.count;
    live += fresh.count;
    if (live == 0) break;
    wave.is_grouped = grouping.applies(live);

    const Stopwatch stopwatch;
    // The camera's stage appends its paths itself, after the others have been traced.
    const uint32_t queued = wave.has_camera_paths ? wave.first_new_slot : live;
    Counters counters{.paths = queued};
    memory.upload(wave.counters, &counters, sizeof(counters));
    if (fresh.count == 0 && room > 0 && can_finish(view) && backend.has_finishing_stage() &&
        live <= backend.preferred_capacity() / finishing_divisor) {
      run(Stage::Finish, live);
      if (side && source.beside_last_paths) source.beside_last_paths(*side);
      if (side) side->join();  // before its counters are used again
    } else {
      for (const Stage stage : round_stages(view, wave.has_camera_paths))
        run(stage, reads_shadow_queue(stage)         ? live * wave.shadows_per_path()
                   : queue_of(stage) != Reads::Paths ? fresh.count
                   : stage == Stage::Trace           ? queued
                                                     : live);
      rays += live;
    }
    memory.download(&counters, wave.counters, sizeof(counters));
    pace.record(live, stopwatch.seconds());
    if (queued > 0 || !wave.has_camera_paths) grouping.record(counters);
    // Indoors nearly all camera rays hit, and the persistent tracing kernel is quicker.
    if (counters.paths - queued > fresh.count - fresh.count / 8) wave.has_camera_paths = false;
    rays += counters.shadows + static_cast<uint64_t>(counters.finishing_rays);
    live = counters.survivors;
    std::swap(wave.current, wave.next);
    if (side) std::swap(wave.counters, wave.earlier_counters);
  }
  if (side) {
    side->join();
    memory.read(Span{wave.counters, 1});  // waits
  }
  return rays;
}

uint64_t run_inspection(Backend& backend, Memory& memory, const RenderView& view, uint32_t batch, PathSource& source) {
  LaunchPace pace(backend);
  return run_inspection(backend, memory, view, batch, source, pace);
}

uint64_t run_wavefront(Backend& backend, Memory& memory, const RenderView& view, Wavefront wave, PathSource& source) {
  LaunchPace pace(backend);
  return run_wavefront(backend, memory, view, wave, source, pace);
}

}  // namespace sundog
