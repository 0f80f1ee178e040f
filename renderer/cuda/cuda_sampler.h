// A texture object over an image that is already on the GPU.
#pragma once

#include <utility>

#include "core/memory.h"

namespace sundog {

class CudaSampler {
 public:
  /// The handle is 0 if the image's rows are not aligned as the texture units need.
  CudaSampler(int gpu_index, const SamplerRequest& request);
  CudaSampler(CudaSampler&& other) noexcept : gpu_index_(other.gpu_index_), handle_(std::exchange(other.handle_, 0)) {}
  CudaSampler& operator=(CudaSampler&&) = delete;
  ~CudaSampler();

  uint64_t handle() const { return handle_; }

 private:
  int gpu_index_;
  uint64_t handle_ = 0;
};

}  // namespace sundog
