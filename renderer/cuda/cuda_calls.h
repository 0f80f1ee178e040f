// Checked calls to the CUDA runtime. nvcc reads this too.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string_view>

namespace sundog {

/// Throws OutOfDeviceMemory or DeviceFault, with what the GPU was doing.
void require_cuda(cudaError_t status, std::string_view doing);

using CudaStream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;

/// Selects the GPU. The stream and the default one do not wait for each other.
CudaStream open_stream(int gpu_index);

class CudaEvent {
 public:
  enum class Use : unsigned char { Timing, Ordering };

  explicit CudaEvent(Use use = Use::Timing);

  /// What `later` is given from now on waits for what `earlier` has been given.
  void order(cudaStream_t earlier, cudaStream_t later);

  void record(cudaStream_t stream = nullptr);
  /// Waits for this event.
  double seconds_since(const CudaEvent& start, std::string_view doing) const;

 private:
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> event_{nullptr, cudaEventDestroy};
};

}  // namespace sundog
