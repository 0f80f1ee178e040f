// Scratch memory for one tree's build. nvcc reads this too.
#pragma once

#include <span>

#include "core/memory.h"
#include "renderer/cuda/cuda_calls.h"

namespace sundog {

/// The half of a builder's processor that launches no kernels: see bvh/host_processor.h.
class GpuWorkspace {
 public:
  /// Takes `bytes` at once, since each allocation costs as much as a small build, and more only if they run out.
  GpuWorkspace(std::unique_ptr<Memory> memory, size_t bytes)
      : memory_(std::move(memory)), spare_(memory_->allocate<std::byte>(bytes)) {}

  template <class T>
  Span<T> scratch(size_t count) {
    constexpr size_t alignment = 256, least_block = 1 << 20;
    const size_t bytes = (count * sizeof(T) + alignment - 1) / alignment * alignment;
    if (bytes > spare_.size) spare_ = memory_->allocate<std::byte>(bytes > least_block ? bytes : least_block);
    spare_ = {spare_.data + bytes, spare_.size - bytes};
    return {reinterpret_cast<T*>(spare_.data - bytes), count};
  }

  /// Memory starts as zeros, and none is used twice.
  template <class T>
  Span<T> zeros(size_t count) {
    return scratch<T>(count);
  }

  template <class T>
  Span<T> place(std::span<const T> values) {
    const Span<T> block = scratch<T>(values.size());
    memory_->upload(block.data, values.data(), values.size_bytes());
    return block;
  }

  template <class T>
  T read(const T* value) const {
    T copy{};
    memory_->download(&copy, value, sizeof(T));
    return copy;
  }

  void start_clock() { start_.record(); }
  double stop_clock() {
    end_.record();
    return end_.seconds_since(start_, building);
  }

 protected:
  static void require(cudaError_t status) { require_cuda(status, building); }

 private:
  static constexpr std::string_view building = "building a tree";

  std::unique_ptr<Memory> memory_;
  Span<std::byte> spare_;
  CudaEvent start_, end_;  ///< After the memory, whose allocation selects the GPU.
};

}  // namespace sundog
