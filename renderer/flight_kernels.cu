// Tracking with persistent warps. Flights through a cloud differ in length a hundredfold, so with one thread each, a
// quarter of the lanes would work. As in tracing, a lane whose flight is over takes the next from the queue.
#include "renderer/kernels.h"

namespace sundog {
namespace {

constexpr uint32_t warp_size = 32, all_lanes = 0xffffffff;

// Tuned on an H100. Seven blocks leave each thread 72 registers; ten spill, and are a seventh slower.
constexpr int flight_blocks = 7;
/// A warp fetches new flights once fewer lanes than this are busy.
constexpr int flight_refill_lanes = 15;

template <class Job>
__global__ void __launch_bounds__(stage_block_size, flight_blocks)
    flight_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave) {
  const uint32_t size = Job::queue_size(wave), lane = threadIdx.x % warp_size;
  Job flight;
  uint32_t entry = no_index;
  while (true) {
    const uint32_t idle = __ballot_sync(all_lanes, !flight.is_busy()), idle_count = __popc(idle);
    const uint32_t first = __shfl_sync(all_lanes, lane == 0 ? atomicAdd(&Job::cursor(wave), idle_count) : 0, 0);
    if (!flight.is_busy()) {
      if (entry < size) flight.finish(view, wave, entry);
      entry = first + __popc(idle & ((1U << lane) - 1));
      if (entry < size) flight.begin(view, wave, entry);
    }
    if (!__any_sync(all_lanes, entry < size)) return;

    const int least_busy = first + idle_count < size ? flight_refill_lanes : 1;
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
                    int multiprocessors) {
  const MediumView& medium = view.scene.lone_medium;
  const auto kernel = are_shadows ? flight_kernel_for<true>(medium) : flight_kernel_for<false>(medium);
  kernel<<<min(static_cast<uint32_t>(flight_blocks * multiprocessors), blocks_for(count)), stage_block_size>>>(view,
                                                                                                               wave);
}

}  // namespace sundog
