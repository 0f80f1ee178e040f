// Tracking with persistent warps. Flights through a cloud differ in length a hundredfold, so with one thread each, a
// quarter of the lanes would work. As in tracing, a lane whose flight is over takes the next from the queue.
#include "renderer/kernels.h"

namespace sundog {
namespace {

constexpr uint32_t warp_size = 32, all_lanes = 0xffffffff;

template <class Flight, int Blocks>
__global__ void __launch_bounds__(stage_block_size, Blocks)
    flight_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave, int refill_lanes,
                  int walk_lanes) {
  const uint32_t size = Flight::queue_size(wave), lane = threadIdx.x % warp_size;
  Flight flight;
  uint32_t entry = no_index;
  while (true) {
    const uint32_t idle = __ballot_sync(all_lanes, !flight.is_busy()), idle_count = __popc(idle);
    const uint32_t first = __shfl_sync(all_lanes, lane == 0 ? atomicAdd(&Flight::cursor(wave), idle_count) : 0, 0);
    if (!flight.is_busy()) {
      if (entry < size) flight.finish(view, wave, entry);
      entry = first + __popc(idle & ((1U << lane) - 1));
      if (entry < size) flight.begin(view, wave, entry);
    }
    if (!__any_sync(all_lanes, entry < size)) return;

    const int least_busy = first + idle_count < size ? refill_lanes : 1;
    do {
      do {
        if (flight.is_walking()) flight.walk(view);
      } while (__popc(__ballot_sync(all_lanes, flight.is_walking())) >= walk_lanes);
      if (flight.is_colliding()) flight.collide(view);
    } while (__popc(__ballot_sync(all_lanes, flight.is_busy())) >= least_busy);
  }
}

int knob(const char* n, int d) { return getenv(n) ? atoi(getenv(n)) : d; }

template <bool IsShadow>
void launch_flight_kernel(const RenderView& view, const Wavefront& wave, uint32_t count, int multiprocessors) {
  static const int b = knob("KB", 8), r = knob(IsShadow ? "KRS" : "KR", 20), w = knob(IsShadow ? "KWS" : "KW", 16);
  const auto kernel = !view.scene.lone_medium.transfer.empty() ? flight_kernel<LoneFlight<IsShadow, MappedDensity>, 7>
                      : b == 7                                 ? flight_kernel<LoneFlight<IsShadow, LinearDensity>, 7>
                      : b == 8                                 ? flight_kernel<LoneFlight<IsShadow, LinearDensity>, 8>
                                                               : flight_kernel<LoneFlight<IsShadow, LinearDensity>, 10>;
  kernel<<<min(static_cast<uint32_t>(b * multiprocessors), blocks_for(count)), stage_block_size>>>(view, wave, r, w);
}

}  // namespace

void launch_flights(bool are_shadows, const RenderView& view, const Wavefront& wave, uint32_t count,
                    int multiprocessors) {
  (are_shadows ? launch_flight_kernel<true> : launch_flight_kernel<false>)(view, wave, count, multiprocessors);
}

}  // namespace sundog
