// Tracking with persistent warps. Flights through a cloud differ in length a hundredfold, so with one thread each, a
// quarter of the lanes would work. As in tracing, a lane whose flight is over takes the next from the queue.
#include "renderer/cuda/lane_refill.h"

namespace sundog {
namespace {

// Tuned on an H100. Seven blocks leave each thread 72 registers; ten spill, and are a seventh slower.
constexpr int flight_blocks = 7;
/// A warp fetches new flights once fewer lanes than this are busy.
constexpr int flight_refill_lanes = 15;

template <class Job>
__global__ void __launch_bounds__(stage_block_size, flight_blocks)
    flight_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave) {
  const uint32_t size = Job::queue_size(wave);
  Job flight;
  uint32_t entry = no_index;
  while (true) {
    const Refill refill = take_entries(Job::cursor(wave), !flight.is_busy());
    if (!flight.is_busy()) {
      if (entry < size) flight.finish(view, wave, entry);
      entry = refill.entry;
      begin_checks(view.checks, entry_pixel(Job::is_shadow ? Reads::Shadows : Reads::Paths, view, wave, entry));
      if (entry < size) flight.begin(view, wave, entry);
    }
    if (!__any_sync(all_lanes, entry < size)) return;

    const int least_busy = refill.end < size ? flight_refill_lanes : 1;
    do {
      if (flight.is_walking()) flight.walk(view);
      if (flight.is_colliding()) flight.collide(view);
    } while (__popc(__ballot_sync(all_lanes, flight.is_busy())) >= least_busy);
  }
}

template <bool IsShadow>
auto flight_kernel_for(const MediumView& medium) {
  return medium.transfer.empty() ? flight_kernel<LoneFlight<IsShadow, LinearDensity>>
                                 : flight_kernel<LoneFlight<IsShadow, MappedDensity>>;
}

}  // namespace

void launch_flights(bool are_shadows, const RenderView& view, const Wavefront& wave, uint32_t count,
                    int multiprocessors, CUstream_st* stream) {
  const MediumView& medium = view.scene.lone_medium;
  const auto kernel = are_shadows ? flight_kernel_for<true>(medium) : flight_kernel_for<false>(medium);
  kernel<<<min(static_cast<uint32_t>(flight_blocks * multiprocessors), blocks_for(count)), stage_block_size, 0,
           stream>>>(view, wave);
}

}  // namespace sundog
