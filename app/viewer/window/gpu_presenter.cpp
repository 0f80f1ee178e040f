#include "app/viewer/window/gpu_presenter.h"

#include <utility>

#include "core/error.h"

#if SUNDOG_HAS_CUDA
#include "app/viewer/window/gl.h"
// After OpenGL's own header.
#include <cuda_gl_interop.h>

#include "renderer/cuda/display_kernel.h"

namespace sundog {
namespace {

void require_success(cudaError_t status) {
  if (status != cudaSuccess)
    fail("the GPU failed while showing a frame: {} ({})", cudaGetErrorString(status), cudaGetErrorName(status));
}

}  // namespace

struct GpuPresenter::State {
  int gpu_index = 0;
  cudaStream_t stream = nullptr;
  cudaGraphicsResource_t resource = nullptr;
  cudaArray_t array = nullptr;  ///< That the surface writes to.
  cudaSurfaceObject_t surface = 0;
  void* staging = nullptr;
  size_t staging_pixels = 0;
};

GpuPresenter::GpuPresenter(int gpu_index) : state_(std::make_unique<State>(State{gpu_index})) {
  int lowest = 0, highest = 0;
  require_success(cudaSetDevice(gpu_index));
  require_success(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
  require_success(cudaStreamCreateWithPriority(&state_->stream, cudaStreamNonBlocking, highest));
}

GpuPresenter::~GpuPresenter() {
  detach();
  cudaFree(state_->staging);
  cudaStreamDestroy(state_->stream);
}

std::string GpuPresenter::attach(unsigned texture) {
  unsigned count = 0;
  int display_gpu = -1;
  cudaError_t status = cudaGLGetDevices(&count, &display_gpu, 1, cudaGLDeviceListAll);
  if (status == cudaSuccess && display_gpu != state_->gpu_index) return "another GPU drives the display";
  if (status == cudaSuccess) {
    status =
        cudaGraphicsGLRegisterImage(&state_->resource, texture, GL_TEXTURE_2D,
                                    cudaGraphicsRegisterFlagsSurfaceLoadStore | cudaGraphicsRegisterFlagsWriteDiscard);
  }
  if (status == cudaSuccess) return {};
  cudaGetLastError();  // so that it is not blamed on the next kernel
  state_->resource = nullptr;
  return fmt::format("CUDA cannot share a texture with this OpenGL ({})", cudaGetErrorString(status));
}

void GpuPresenter::detach() {
  if (std::exchange(state_->array, nullptr) != nullptr) cudaDestroySurfaceObject(state_->surface);
  if (state_->resource != nullptr) cudaGraphicsUnregisterResource(std::exchange(state_->resource, nullptr));
}

void GpuPresenter::write_to_texture(const DisplaySource& source) {
  State& state = *state_;
  require_success(cudaGraphicsMapResources(1, &state.resource, state.stream));
  cudaResourceDesc target{.resType = cudaResourceTypeArray};
  require_success(cudaGraphicsSubResourceGetMappedArray(&target.res.array.array, state.resource, 0, 0));
  if (target.res.array.array != state.array) {  // a texture is nearly always mapped to the same one again
    if (std::exchange(state.array, nullptr) != nullptr) cudaDestroySurfaceObject(state.surface);
    require_success(cudaCreateSurfaceObject(&state.surface, &target));
    state.array = target.res.array.array;
  }
  launch_display(source, state.surface, nullptr, state.stream);
  require_success(cudaGetLastError());
  require_success(cudaGraphicsUnmapResources(1, &state.resource, state.stream));
}

void GpuPresenter::wait() { require_success(cudaStreamSynchronize(state_->stream)); }

void GpuPresenter::write_to_host(const DisplaySource& source, std::vector<uint32_t>& pixels) {
  State& state = *state_;
  if (state.staging_pixels < pixels.size()) {
    state.staging_pixels = 0;
    require_success(cudaFree(std::exchange(state.staging, nullptr)));
    require_success(cudaMalloc(&state.staging, pixels.size() * sizeof(uint32_t)));
    state.staging_pixels = pixels.size();
  }
  launch_display(source, 0, static_cast<uint32_t*>(state.staging), state.stream);
  require_success(cudaGetLastError());
  require_success(cudaMemcpyAsync(pixels.data(), state.staging, pixels.size() * sizeof(uint32_t),
                                  cudaMemcpyDeviceToHost, state.stream));
  wait();
}

}  // namespace sundog
#else
namespace sundog {

// A build without CUDA has no GPU device, so none is ever made.
struct GpuPresenter::State {};
GpuPresenter::GpuPresenter(int /*gpu_index*/) { fail("this build has no CUDA back end"); }
GpuPresenter::~GpuPresenter() = default;
std::string GpuPresenter::attach(unsigned /*texture*/) { return "this build has no CUDA back end"; }
void GpuPresenter::detach() {}
void GpuPresenter::wait() {}
void GpuPresenter::write_to_texture(const DisplaySource& /*source*/) {}
void GpuPresenter::write_to_host(const DisplaySource& /*source*/, std::vector<uint32_t>& /*pixels*/) {}

}  // namespace sundog
#endif
