#include "renderer/cuda/display_kernel.h"

namespace sundog {
namespace {

constexpr uint32_t display_block_size = 128;

__global__ void display_kernel(DisplaySource source, cudaSurfaceObject_t surface, uint32_t* pixels) {
  const uint32_t x = blockIdx.x * display_block_size + threadIdx.x, y = blockIdx.y;
  if (x >= source.width) return;
  const uint32_t rgba = source.rgba(y * source.width + x);
  if (pixels != nullptr) {
    pixels[y * source.width + x] = rgba;
  } else {
    surf2Dwrite(rgba, surface, static_cast<int>(x * sizeof(rgba)), static_cast<int>(y));
  }
}

__global__ void compose_kernel(ComposeJob job, size_t pixels) {
  const size_t pixel = size_t{blockIdx.x} * display_block_size + threadIdx.x;
  if (pixel < pixels) job(pixel);
}

}  // namespace

void launch_compose(const ComposeJob& job, size_t pixels) {
  const auto blocks = static_cast<uint32_t>((pixels + display_block_size - 1) / display_block_size);
  if (blocks > 0) compose_kernel<<<blocks, display_block_size>>>(job, pixels);
}

void launch_display(const DisplaySource& source, cudaSurfaceObject_t surface, uint32_t* pixels, cudaStream_t stream) {
  const dim3 blocks((source.width + display_block_size - 1) / display_block_size, source.height);
  display_kernel<<<blocks, display_block_size, 0, stream>>>(source, surface, pixels);
}

}  // namespace sundog
