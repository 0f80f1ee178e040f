// Runs a stage's entry function with one thread for each entry. For the .cu files alone.
#pragma once

#include "renderer/cuda/kernels.h"

namespace sundog {

/// Runs a stage on a view in which the compiler can see what ShadingTier::Classic rules out. The copy itself vanishes.
template <auto Entry>
SUNDOG_HD void with_classic_tier(const RenderView& view, const Wavefront& wave, uint32_t i) {
  RenderView lean = view;
  lean.scene.materials.textures.are_plain = true;
  lean.scene.lights.tree_bin = no_index;
  Entry(lean, wave, i);
}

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
