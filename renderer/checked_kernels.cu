// The checked build for the GPU.
#include "renderer/checked_build.h"
#include "renderer/flight_kernels.cu"
#include "renderer/principled_kernels.cu"
#include "renderer/stage_kernels.cu"
#include "renderer/stage_launch.h"
#include "renderer/test_kernels.cu"
#include "renderer/trace_kernels.cu"
#include "renderer/volume_kernels.cu"

namespace checked_build {

void launch_stage(int stage, const void* view, const void* wave, std::uint32_t count, int multiprocessors) {
  sundog::launch_stage(static_cast<sundog::Stage>(stage), *static_cast<const sundog::RenderView*>(view),
                       *static_cast<const sundog::Wavefront*>(wave), count, multiprocessors);
}

void launch_test(const void* job, std::uint32_t count) {
  sundog::launch_test(*static_cast<const sundog::TestJob*>(job), count);
}

}  // namespace checked_build
