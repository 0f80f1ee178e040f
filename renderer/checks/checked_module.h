// The way into the checked build: the kernels' own sources, compiled once more with SUNDOG_CHECKED. It takes long to
// compile and few commands use it, so it is a shared module. Its symbols are hidden, which keeps the two builds apart.
#pragma once

#include "renderer/checks/test_jobs.h"
#include "renderer/stages.h"

namespace sundog {

/// Catches most modules that were left over from another build.
constexpr uint64_t checked_module_stamp = uint64_t{sizeof(RenderView)} << 48 | uint64_t{sizeof(Wavefront)} << 32 |
                                          sizeof(TestJob) << 16 | static_cast<uint64_t>(Stage::Count);

struct CheckedLoops {
  uint64_t stamp;
  void (*run_stage)(Stage, const RenderView&, const Wavefront&, size_t begin, size_t end);
  void (*run_test)(const TestJob&, size_t begin, size_t end);
};

/// The module has a CUDA runtime of its own, with its own last error. So each launch returns its cudaError_t.
struct CheckedKernels {
  int (*launch_stage)(int gpu, Stage, const RenderView&, const Wavefront&, uint32_t count, int multiprocessors);
  int (*launch_test)(int gpu, const TestJob&, uint32_t count);
};

// The first call loads the module: the file that SUNDOG_CHECKED_MODULE names, or else the one beside the program or
// among its installed libraries. They throw if it is missing or does not fit.
const CheckedLoops& checked_loops();
const CheckedKernels& checked_kernels();

}  // namespace sundog
