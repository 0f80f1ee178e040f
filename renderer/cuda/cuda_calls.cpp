#include "renderer/cuda/cuda_calls.h"

#include "renderer/backend.h"

namespace sundog {

void require_cuda(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // so that it is not blamed on the next kernel too
  if (size_t free = 0, total = 0; status == cudaErrorMemoryAllocation) {
    const bool is_known = cudaMemGetInfo(&free, &total) == cudaSuccess;
    cudaGetLastError();
    throw OutOfDeviceMemory(fmt::format("the GPU ran out of memory while {}{}; nvidia-smi shows what else uses it",
                                        doing, is_known ? fmt::format(", with {} of {} bytes free", free, total) : ""));
  }
  throw DeviceFault(
      fmt::format("the GPU failed while {}: {} ({})", doing, cudaGetErrorString(status), cudaGetErrorName(status)));
}

CudaStream open_stream(int gpu_index) {
  cudaStream_t stream = nullptr;
  require_cuda(cudaSetDevice(gpu_index), "selecting it");
  require_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return {stream, cudaStreamDestroy};
}

CudaEvent::CudaEvent(Use use) {
  cudaEvent_t event = nullptr;
  require_cuda(cudaEventCreateWithFlags(&event, use == Use::Timing ? cudaEventDefault : cudaEventDisableTiming),
               "creating an event");
  event_.reset(event);
}

void CudaEvent::order(cudaStream_t earlier, cudaStream_t later) {
  require_cuda(cudaEventRecord(event_.get(), earlier), "running a round of paths");
  require_cuda(cudaStreamWaitEvent(later, event_.get()), "running a round of paths");
}

void CudaEvent::record(cudaStream_t stream) { require_cuda(cudaEventRecord(event_.get(), stream), "timing"); }

double CudaEvent::seconds_since(const CudaEvent& start, std::string_view doing) const {
  float milliseconds = 0;
  require_cuda(cudaEventSynchronize(event_.get()), doing);
  require_cuda(cudaEventElapsedTime(&milliseconds, start.event_.get(), event_.get()), "timing");
  return milliseconds * 1e-3;
}

}  // namespace sundog
