#include "renderer/cuda_calls.h"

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

CudaEvent::CudaEvent() {
  cudaEvent_t event = nullptr;
  require_cuda(cudaEventCreate(&event), "creating a timer");
  event_.reset(event);
}

void CudaEvent::record(cudaStream_t stream) { require_cuda(cudaEventRecord(event_.get(), stream), "timing"); }

double CudaEvent::seconds_since(const CudaEvent& start, std::string_view doing) const {
  float milliseconds = 0;
  require_cuda(cudaEventSynchronize(event_.get()), doing);
  require_cuda(cudaEventElapsedTime(&milliseconds, start.event_.get(), event_.get()), "timing");
  return milliseconds * 1e-3;
}

}  // namespace sundog
