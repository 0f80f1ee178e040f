// Chooses and launches the kernel of a stage.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>

#include "renderer/cuda/kernels.h"

namespace sundog {

/// Null for the stages that have persistent kernels.
inline StageKernel stage_kernel(Stage stage, const RenderView& view) {
  if (is_lone_flight(stage, view)) return nullptr;
#ifdef SUNDOG_CHECKED
  if (stage == Stage::Passes) throw std::logic_error("the passes have no checked kernel");
#else
  if (stage == Stage::Passes) return pass_kernel();
#endif
  if (const StageKernel kernel = principled_kernel(stage, view)) return kernel;
  const StageKernel kernel = volume_kernel(stage, view);
  return kernel != nullptr ? kernel : path_kernel(stage, view);
}

/// Errors are left for cudaGetLastError().
inline void launch_stage(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count,
                         int multiprocessors, cudaStream_t stream = nullptr) {
  if (const StageKernel kernel = stage_kernel(stage, view)) {
    const void* arguments[] = {&view, &wave, &count};
    cudaLaunchKernel(reinterpret_cast<const void*>(kernel), blocks_for(count), stage_block_size,
                     const_cast<void**>(arguments), 0, stream);
  } else if (is_lone_flight(stage, view)) {
    launch_flights(stage == Stage::Deliver, view, wave, count, multiprocessors, stream);
  } else {
    launch_trace(stage == Stage::Trace ? Query::Closest : Query::Any, view, wave, count, multiprocessors, stream);
  }
}

}  // namespace sundog
