// Included before all else in the faulty copies. The environment's SUNDOG_PLANTED says which bug is alive.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <cstring>

namespace planted {

enum Bug : char {
  None,
  Walk,
  Skip,
  Stall,
  Child,
  Stray,
  Nan,
  Negative,
  Dim,
  Leak,
  Sum,
  Index,
  Hang,
  Slow,
  Crash,
  Drift
};

inline Bug chosen() {
  static const Bug bug = [] {
    const char* const names[] = {"none", "walk", "skip", "stall", "child", "stray", "nan",   "negative",
                                 "dim",  "leak", "sum",  "index", "hang",  "slow",  "crash", "drift"};
    const char* const wanted = std::getenv("SUNDOG_PLANTED");
    for (int i = 0; wanted != nullptr && i <= Drift; ++i) {
      if (std::strcmp(wanted, names[i]) == 0) return static_cast<Bug>(i);
    }
    return None;
  }();
  return bug;
}

#ifdef __CUDACC__
__device__ Bug on_device;

inline void send() {
  const Bug bug = chosen();
  cudaMemcpyToSymbol(on_device, &bug, sizeof(bug));
}

__host__ __device__ __forceinline__ bool is(Bug bug) {
#ifdef __CUDA_ARCH__
  return on_device == bug;
#else
  return chosen() == bug;
#endif
}
#else
inline bool is(Bug bug) { return chosen() == bug; }
#endif

}  // namespace planted
