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

template <class Job>
__global__ void image_job_kernel(const __grid_constant__ Job job, size_t count) {
  const size_t i = size_t{blockIdx.x} * display_block_size + threadIdx.x;
  if (i < count) job(i);
}

}  // namespace

template <class Job>
void launch_image_job(const Job& job, size_t count) {
  const auto blocks = static_cast<uint32_t>((count + display_block_size - 1) / display_block_size);
  if (blocks > 0) image_job_kernel<<<blocks, display_block_size>>>(job, count);
}
template void launch_image_job(const ComposeJob&, size_t);
template void launch_image_job(const DenoisingJob&, size_t);

void launch_display(const DisplaySource& source, cudaSurfaceObject_t surface, uint32_t* pixels, cudaStream_t stream) {
  const dim3 blocks((source.width + display_block_size - 1) / display_block_size, source.height);
  display_kernel<<<blocks, display_block_size, 0, stream>>>(source, surface, pixels);
}

}  // namespace sundog
