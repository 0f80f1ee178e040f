// A stream and scratch memory for one tree's build. nvcc reads this too.
#pragma once

#include <span>
#include <vector>

#include "core/portability.h"
#include "renderer/cuda/cuda_calls.h"

namespace sundog {

/// The half of a builder's processor that launches no kernels: see bvh/host_processor.h. Its stream does not wait for
/// the renderer's, so a scene can be built while another is rendered.
class GpuWorkspace {
 public:
  /// Takes `bytes` at once, since each allocation costs as much as a small build, and more only if they run out.
  GpuWorkspace(int gpu_index, size_t bytes);

  template <class T>
  Span<T> scratch(size_t count) {
    return {static_cast<T*>(take(count * sizeof(T))), count};
  }

  template <class T>
  Span<T> zeros(size_t count) {
    const Span<T> block = scratch<T>(count);
    require(cudaMemsetAsync(block.data, 0, count * sizeof(T), stream()));
    return block;
  }

  template <class T>
  Span<T> place(std::span<const T> values) {
    const Span<T> block = scratch<T>(values.size());
    require(cudaMemcpyAsync(block.data, values.data(), values.size_bytes(), cudaMemcpyHostToDevice, stream()));
    return block;
  }

  template <class T>
  void fetch(Span<T> block, std::vector<T>& values) const {
    values.resize(block.size);
    download(values.data(), block.data, block.size * sizeof(T));
  }

  template <class T>
  T read(const T* value) const {
    T copy{};
    download(&copy, value, sizeof(T));
    return copy;
  }

  void start_clock() { start_.record(stream()); }
  double stop_clock();

 protected:
  cudaStream_t stream() const { return stream_.get(); }
  static void require(cudaError_t status);

 private:
  void reserve(size_t bytes);
  void* take(size_t bytes);
  void download(void* to, const void* from, size_t bytes) const;

  CudaStream stream_;
  std::vector<std::unique_ptr<void, cudaError_t (*)(void*)>> blocks_;
  size_t block_size_ = 0, used_ = 0;  ///< Of the last block.
  CudaEvent start_, end_;
};

}  // namespace sundog
