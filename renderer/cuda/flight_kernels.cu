// Tracking with persistent warps. Flights through a cloud differ in length a hundredfold, so with one thread each, a
// quarter of the lanes would work. As in tracing, a lane whose flight is over takes the next from the queue.
#include "renderer/cuda/lane_refill.h"

namespace sundog {
namespace {

// Tuned on an H100. Seven blocks leave each thread 72 registers; ten spill, and are a seventh slower.

/// A warp fetches new flights once fewer lanes than this are busy.

template <class Job, int B>
__global__ void __launch_bounds__(stage_block_size, B)
    flight_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave,
                  int flight_refill_lanes) {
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

    const int least_busy = refill.end < size ? flight_refill_lanes : 1;
    int busy = 0;
    do {
      const int walking = __popc(__ballot_sync(all_lanes, flight.is_walking()));
      if (flight.is_walking() && (walking >= int(view.guide.tune[1]) || walking * 2 >= busy)) flight.walk(view);
      if (flight.is_sampling()) flight.sample(view);
      busy = __popc(__ballot_sync(all_lanes, is_busy()));
    } while (busy >= least_busy);
  }
}

}  // namespace

void launch_flights(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count, int multiprocessors,
                    CUstream_st* stream) {
  int flight_blocks = 7, lanes = 15;
  RenderView v = view;
  v.guide.tune[0] = 4;
  v.guide.tune[1] = 0;
  if (const char* t = std::getenv("SUNDOG_FL"))
    sscanf(t, "%d,%d,%f,%f", &flight_blocks, &lanes, v.guide.tune, v.guide.tune + 1);
  const auto kernel = with_flight_job(stage, view, [&]<class Job>() {
    return flight_blocks == 7   ? flight_kernel<Job, 7>
           : flight_blocks == 6 ? flight_kernel<Job, 6>
                                : flight_kernel<Job, 8>;
  });
  kernel<<<min(static_cast<uint32_t>(flight_blocks * multiprocessors), blocks_for(count)), stage_block_size, 0,
           stream>>>(v, wave, lanes);
}

}  // namespace sundog
