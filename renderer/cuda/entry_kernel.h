// Runs a stage's entry function with one thread for each entry. For the .cu files alone.
#pragma once

#include "renderer/cuda/kernel_table.h"

namespace sundog {

static_assert(sizeof(RenderView) + sizeof(Wavefront) + sizeof(uint32_t) <= 4096, "more needs driver 530");

template <auto Entry, Stage Of, Reads Queue, uint32_t Assumed, int MinBlocks>
__global__ void __launch_bounds__(stage_block_size, MinBlocks)
    entry_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave, uint32_t count) {
  const uint32_t i = blockIdx.x * stage_block_size + threadIdx.x;
  if (i >= entry_count(Queue, wave, count)) return;
  begin_checks(view.checks, entry_pixel(Queue, view, wave, i));
  if constexpr (takes_effects(Of)) {  // both copies vanish
    RenderView own = view;
    Wavefront queues = wave;
    assume<Assumed>(own, queues);
    expose_entry(Of, Queue, own, queues, i);
    Entry(own, queues, i);
  } else {
    Entry(view, wave, i);
  }
}

/// Null for the rows of other files, whose kernels are then not compiled in this one.
template <KernelFile Here, Stage Of, uint32_t Assumed, KernelFile File, int MinBlocks, auto Entry>
StageKernel compile_row(KernelRow<Of, Assumed, File, MinBlocks, Entry> /*row*/) {
  if constexpr (File == Here && KernelRow<Of, Assumed, File, MinBlocks, Entry>::is_built) {
    return entry_kernel<Entry, Of, queue_of(Of), Assumed, MinBlocks>;
  } else {
    return nullptr;
  }
}

template <KernelFile Here, class... Rows>
StageKernel compile_rows(KernelRows<Rows...> /*table*/, size_t row) {
  const StageKernel kernels[] = {compile_row<Here>(Rows{})...};
  return kernels[row];
}

template <class Table, KernelFile File>
StageKernel compiled_kernel(size_t row) {
  return compile_rows<File>(Table{}, row);
}

}  // namespace sundog
