// One thread for each queue entry.
#include "renderer/kernels.h"

namespace sundog {
namespace {

constexpr uint32_t block_size = 128;

__device__ uint32_t thread_index() { return blockIdx.x * block_size + threadIdx.x; }
uint32_t blocks_for(size_t count) { return static_cast<uint32_t>((count + block_size - 1) / block_size); }

__global__ void __launch_bounds__(block_size)
    generate_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave, uint32_t count) {
  if (thread_index() < count) generate_entry(view, wave, thread_index());
}

__global__ void __launch_bounds__(block_size, 5)
    collide_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave, uint32_t count) {
  if (thread_index() < count) collide_entry(view, wave, thread_index());
}

__global__ void __launch_bounds__(block_size, 5)
    shade_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave, uint32_t count) {
  if (thread_index() < count) shade_entry(view, wave, thread_index());
}

template <bool HasMedia>
__global__ void __launch_bounds__(block_size, 5)
    deliver_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave) {
  if (thread_index() < wave.counters->shadows) deliver_entry<HasMedia>(view, wave, thread_index());
}

__global__ void __launch_bounds__(block_size)
    finish_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave, uint32_t count) {
  if (thread_index() < count) finish_entry(view, wave, thread_index());
}

__global__ void __launch_bounds__(block_size)
    resolve_kernel(const __grid_constant__ RenderView view, uint64_t paths, Span<Rgb> image) {
  if (thread_index() < image.size) resolve_entry(view, paths, image, thread_index());
}

}  // namespace

void launch_stage(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count, int multiprocessors) {
  const uint32_t blocks = blocks_for(count);
  switch (stage) {
    case Stage::Generate: generate_kernel<<<blocks, block_size>>>(view, wave, count); break;
    case Stage::Trace: launch_trace(Query::Closest, view, wave, count, multiprocessors); break;
    case Stage::Collide: collide_kernel<<<blocks, block_size>>>(view, wave, count); break;
    case Stage::Shade: shade_kernel<<<blocks, block_size>>>(view, wave, count); break;
    case Stage::TraceShadows: launch_trace(Query::Any, view, wave, count, multiprocessors); break;
    case Stage::Deliver: {
      const auto kernel = view.scene.has_media() ? deliver_kernel<true> : deliver_kernel<false>;
      kernel<<<blocks, block_size>>>(view, wave);
      break;
    }
    case Stage::Finish: finish_kernel<<<blocks, block_size>>>(view, wave, count); break;
  }
}

void launch_resolve(const RenderView& view, uint64_t paths, Span<Rgb> image) {
  resolve_kernel<<<blocks_for(image.size), block_size>>>(view, paths, image);
}

const void* probe_kernel() { return reinterpret_cast<const void*>(resolve_kernel); }

}  // namespace sundog
