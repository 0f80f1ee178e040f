// Runs a stage's entry function with one thread for each entry. For the .cu files alone.
#pragma once

#include "renderer/kernels.h"

namespace sundog {

/// `MinBlocks` resident blocks a multiprocessor cap the registers.
template <auto Entry, Reads Queue, int MinBlocks>
__global__ void __launch_bounds__(stage_block_size, MinBlocks)
    entry_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave, uint32_t count) {
  const uint32_t i = blockIdx.x * stage_block_size + threadIdx.x;
  if (i >= (Queue == Reads::Shadows ? wave.counters->shadows : count)) return;
  begin_checks(view.checks, entry_pixel(Queue, view, wave, i));
  Entry(view, wave, i);
}

}  // namespace sundog
