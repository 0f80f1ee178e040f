// Tracking with persistent warps. Flights through a cloud differ in length a hundredfold, so with one thread each, a
// quarter of the lanes would work. As in tracing, a lane whose flight is over takes the next from the queue.
#include "renderer/cuda/lane_refill.h"

namespace sundog {
namespace {

template <class Job>
__global__ void __launch_bounds__(stage_block_size, Job::blocks)
    flight_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave) {
  constexpr Reads queue = Job::is_shadow ? Reads::Shadows : Reads::Paths;
  const uint32_t size = Job::is_shadow ? wave.counters->shadows : wave.counters->paths;
  Job flight;
  const auto is_busy = [&flight] { return flight.is_walking() || flight.is_sampling(); };
  uint32_t entry = no_index;
  while (true) {
    const bool has_left = !is_busy(), is_idle = has_left && !(entry < size && flight.leave(view, wave, entry));
    const Refill refill = take_entries(wave.counters->flight_cursors[Job::is_shadow ? 1 : 0], is_idle);
    if (is_idle) {
      entry = refill.entry;
      begin_checks(view.checks, entry_pixel(queue, view, wave, entry));
      if (entry < size) flight.begin(view, wave, entry);
    }
    if (has_left && entry < size) flight.enter(view, wave, entry);
    if (!__any_sync(all_lanes, entry < size)) return;

    const int least_busy = refill.end < size ? Job::refill_lanes : 1;
    do {
      if (flight.is_walking()) flight.walk(view);
      do {
        if (flight.is_sampling()) flight.sample(view);
      } while (Job::sampling_lanes > 0 &&
               __popc(__ballot_sync(all_lanes, flight.is_sampling())) >= Job::sampling_lanes);
    } while (__popc(__ballot_sync(all_lanes, is_busy())) >= least_busy);
  }
}

}  // namespace

void launch_flights(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count, int multiprocessors,
                    CUstream_st* stream) {
  with_flight_job(stage, view, [&]<class Job>() {
    const auto resident = static_cast<uint32_t>(Job::blocks * multiprocessors);
    flight_kernel<Job><<<min(resident, blocks_for(count)), stage_block_size, 0, stream>>>(view, wave);
  });
}

}  // namespace sundog
