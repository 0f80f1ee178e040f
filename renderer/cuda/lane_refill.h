// Persistent warps (Aila and Laine 2009): a lane whose work is done takes the next entry of the queue. For the .cu
// files alone.
#pragma once

#include "renderer/cuda/kernels.h"

namespace sundog {

constexpr uint32_t warp_size = 32, all_lanes = 0xffffffff;

struct Refill {
  uint32_t entry;  ///< For this lane, if it is idle.
  uint32_t end;    ///< Of all that the warp took.
};

/// The whole warp calls this, and takes its entries with one atomic.
__device__ __forceinline__ Refill take_entries(uint32_t& cursor, bool is_idle) {
  const uint32_t lane = threadIdx.x % warp_size, idle = __ballot_sync(all_lanes, is_idle), count = __popc(idle);
  // A lane that failed a check is gone.
  const int leader = is_checked_build ? highest_bit(__ballot_sync(all_lanes, true)) : 0;
  const uint32_t first =
      __shfl_sync(all_lanes, static_cast<int>(lane) == leader ? atomicAdd(&cursor, count) : 0, leader);
  return {first + __popc(idle & ((1U << lane) - 1)), first + count};
}

}  // namespace sundog
