// The path tracer's stages, for scenes with plain media or none.
#include "renderer/cuda/entry_kernel.h"

namespace sundog {
namespace {

__global__ void __launch_bounds__(stage_block_size)
    resolve_kernel(const __grid_constant__ RenderView view, uint64_t paths, Span<Rgb> image) {
  const uint32_t i = blockIdx.x * stage_block_size + threadIdx.x;
  if (i < image.size) resolve_entry(view, paths, image, i);
}

}  // namespace

template StageKernel compiled_kernel<KernelTable, KernelFile::Path>(size_t);

void launch_resolve(const RenderView& view, uint64_t paths, Span<Rgb> image) {
  resolve_kernel<<<blocks_for(image.size), stage_block_size>>>(view, paths, image);
}

}  // namespace sundog
