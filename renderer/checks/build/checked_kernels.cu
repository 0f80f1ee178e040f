// The checked build for the GPU.
#include "renderer/checks/checked_module.h"
#include "renderer/cuda/effect_kernels.cu"
#include "renderer/cuda/flight_kernels.cu"
#include "renderer/cuda/guided_kernels.cu"
#include "renderer/cuda/guided_principled_kernels.cu"
#include "renderer/cuda/learning_kernels.cu"
#include "renderer/cuda/light_path_kernels.cu"
#include "renderer/cuda/principled_kernels.cu"
#include "renderer/cuda/stage_kernels.cu"
#include "renderer/cuda/stage_launch.h"
#include "renderer/cuda/test_kernels.cu"
#include "renderer/cuda/trace_kernels.cu"
#include "renderer/cuda/volume_kernels.cu"

namespace sundog {
namespace {

int launch_checked_stage(int gpu, Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count,
                         int multiprocessors) {
  if (cudaSetDevice(gpu) == cudaSuccess) launch_stage(stage, view, wave, count, multiprocessors);
  return cudaGetLastError();
}

int launch_checked_test(int gpu, const TestJob& job, uint32_t count) {
  if (cudaSetDevice(gpu) == cudaSuccess) launch_test(job, count);
  return cudaGetLastError();
}

}  // namespace

extern "C" __attribute__((visibility("default")))
const CheckedKernels sundog_checked_kernels{launch_checked_stage, launch_checked_test};

}  // namespace sundog
