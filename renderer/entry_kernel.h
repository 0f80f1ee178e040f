// Runs a stage's entry function with one thread for each entry. For the .cu files alone.
#pragma once

#include "renderer/kernels.h"

namespace sundog {

/// Runs a stage on a view in which the compiler can see what Looks::Classic rules out. The copy itself vanishes.
template <auto Entry>
SUNDOG_HD void with_classic_looks(const RenderView& view, const Wavefront& wave, uint32_t i) {
  RenderView lean = view;
  lean.scene.materials.textures.are_plain = true;
  lean.scene.lights.tree_bin = no_index;
  Entry(lean, wave, i);
}

/// `MinBlocks` resident blocks a multiprocessor cap the registers.
template <auto Entry, Reads Queue, int MinBlocks>
__global__ void __launch_bounds__(stage_block_size, MinBlocks)
    entry_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave, uint32_t count) {
  uint32_t i = blockIdx.x * stage_block_size + threadIdx.x;
#ifdef LAB_SORT
  if (Queue == Reads::Paths && MinBlocks > 1) {
    __shared__ uint32_t bins[16]; __shared__ uint8_t order[stage_block_size];
    if (threadIdx.x < 16) bins[threadIdx.x] = 0;
    uint32_t key = 15;
    if (i < count) { const uint32_t leaf = wave.hits[i].leaf; const SceneView& s = view.scene;
      key = leaf >= s.surfaces.leaves.size ? 14 : (uint32_t)s.materials.materials[s.shapes[s.surfaces.leaves[leaf].owner()].appearance.material].kind; }
    __syncthreads(); uint32_t rank = atomicAdd(&bins[key], 1); __syncthreads();
    for (uint32_t k = 0; k < key; ++k) rank += bins[k];
    order[rank] = threadIdx.x; __syncthreads(); i = blockIdx.x * stage_block_size + order[threadIdx.x];
  }
#endif

  if (i >= (Queue == Reads::Shadows ? wave.counters->shadows : count)) return;
  begin_checks(view.checks, entry_pixel(Queue, view, wave, i));
  Entry(view, wave, i);
}

}  // namespace sundog
