#include "renderer/scheduler.h"

namespace sundog {
namespace {

/// The finishing stage takes over once no new paths come and this share of the device's capacity is left.
constexpr uint32_t finishing_divisor = 64;

}  // namespace

PathSource::Range PathSource::take(uint32_t wanted) {
  const std::scoped_lock lock(mutex_);
  if (on_progress_ && !is_stopped_ && next_ > 0)
    is_stopped_ = !on_progress_(static_cast<double>(next_) / static_cast<double>(total_));
  const Range range{next_, is_stopped_ ? 0 : static_cast<uint32_t>(min<uint64_t>(wanted, total_ - next_))};
  next_ += range.count;
  return range;
}

uint64_t run_wavefront(Backend& backend, Memory& memory, const RenderView& view, Wavefront wave, PathSource& source) {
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
    if (fresh.count == 0 && room > 0 && live <= backend.preferred_capacity() / finishing_divisor) {
      backend.run(Stage::Finish, view, wave, live);
    } else {
      backend.run(Stage::Trace, view, wave, live);
      if (view.scene.has_media()) backend.run(Stage::Collide, view, wave, live);
      for (const Stage stage : {Stage::Shade, Stage::TraceShadows, Stage::Deliver})
        backend.run(stage, view, wave, live);
      rays += live;
    }
    memory.download(&counters, wave.counters, sizeof(counters));
    rays += counters.shadows + static_cast<uint64_t>(counters.finishing_rays);
    live = counters.survivors;
    std::swap(wave.current, wave.next);
  }
}

}  // namespace sundog
