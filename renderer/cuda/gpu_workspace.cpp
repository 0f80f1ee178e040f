#include "renderer/cuda/gpu_workspace.h"

#include <algorithm>

namespace sundog {
namespace {

constexpr std::string_view building = "building a tree";

}  // namespace

GpuWorkspace::GpuWorkspace(int gpu_index, size_t bytes) : stream_(open_stream(gpu_index)) { reserve(bytes); }

void GpuWorkspace::require(cudaError_t status) { require_cuda(status, building); }

void GpuWorkspace::reserve(size_t bytes) {
  void* block = nullptr;
  require(cudaMalloc(&block, bytes));
  blocks_.emplace_back(block, cudaFree);
  block_size_ = bytes;
  used_ = 0;
}

void* GpuWorkspace::take(size_t bytes) {
  constexpr size_t alignment = 256, least_block = 1 << 20;
  bytes = (bytes + alignment - 1) / alignment * alignment;
  if (used_ + bytes > block_size_) reserve(std::max(bytes, least_block));
  used_ += bytes;
  return static_cast<std::byte*>(blocks_.back().get()) + (used_ - bytes);
}

void GpuWorkspace::download(void* to, const void* from, size_t bytes) const {
  require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream()));
  require(cudaStreamSynchronize(stream()));
}

double GpuWorkspace::stop_clock() {
  end_.record(stream());
  return end_.seconds_since(start_, building);
}

}  // namespace sundog
