// Checked calls to the CUDA runtime. nvcc reads this too.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string_view>

namespace sundog {

/// Throws OutOfDeviceMemory or DeviceFault, with what the GPU was doing.
void require_cuda(cudaError_t status, std::string_view doing);

class CudaEvent {
 public:
  CudaEvent();

  void record(cudaStream_t stream = nullptr);
  /// Waits for this event.
  double seconds_since(const CudaEvent& start, std::string_view doing) const;

 private:
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> event_{nullptr, cudaEventDestroy};
};

}  // namespace sundog
