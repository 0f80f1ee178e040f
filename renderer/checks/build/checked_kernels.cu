// The checked build for the GPU.
#include "renderer/checks/checked_build.h"
#include "renderer/cuda/flight_kernels.cu"
#include "renderer/cuda/principled_kernels.cu"
#include "renderer/cuda/stage_kernels.cu"
#include "renderer/cuda/stage_launch.h"
#include "renderer/cuda/test_kernels.cu"
#include "renderer/cuda/trace_kernels.cu"
#include "renderer/cuda/volume_kernels.cu"

namespace checked_build {

void launch_stage(int stage, const void* view, const void* wave, std::uint32_t count, int multiprocessors) {
  sundog::launch_stage(static_cast<sundog::Stage>(stage), *static_cast<const sundog::RenderView*>(view),
                       *static_cast<const sundog::Wavefront*>(wave), count, multiprocessors);
}

void launch_test(const void* job, std::uint32_t count) {
  sundog::launch_test(*static_cast<const sundog::TestJob*>(job), count);
}

}  // namespace checked_build
