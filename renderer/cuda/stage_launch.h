// Chooses and launches the kernel of a stage.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

#include "renderer/cuda/guided_kernel_table.h"

namespace sundog {

/// Null for the stages that have persistent kernels.
inline StageKernel stage_kernel(Stage stage, const RenderView& view) {
  if (const StageKernel guided = GuidedKernelTable::choose(stage, view)) return guided;
  return is_flight(stage, view) ? nullptr : KernelTable::choose(stage, view);
}

/// Errors are left for cudaGetLastError().
inline void launch_stage(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count,
                         int multiprocessors, cudaStream_t stream = nullptr) {
  if (const StageKernel kernel = stage_kernel(stage, view)) {
    const void* arguments[] = {&view, &wave, &count};
    cudaLaunchKernel(reinterpret_cast<const void*>(kernel), blocks_for(count), stage_block_size,
                     const_cast<void**>(arguments), 0, stream);
  } else if (is_flight(stage, view)) {
    launch_flights(stage, view, wave, count, multiprocessors, stream);
  } else if (stage == Stage::Trace || stage == Stage::TraceShadows) {
    launch_trace(stage == Stage::Trace ? Query::Closest : Query::Any, view, wave, count, multiprocessors, stream);
  } else {
    throw std::logic_error("this build has no kernel for " + std::string(stage_activity(stage)));
  }
}

}  // namespace sundog
