#include "renderer/cuda/block_cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <list>
#include <mutex>

#include "renderer/cuda/cuda_calls.h"

namespace sundog {
namespace {

constexpr size_t max_cached_bytes = size_t{256} << 20, max_cached_blocks = 256;

struct CachedBlock {
  int gpu_index;
  void* block;
  size_t bytes;
  bool may_be_in_use = true;  ///< By any stream, until the GPU has been waited for.
};

struct BlockCache {
  std::mutex mutex;
  std::list<CachedBlock> blocks;  ///< The latest first.
  size_t bytes = 0;
};

/// It outlives static objects that hold memory.
BlockCache& block_cache() {
  static auto* const cache = new BlockCache;
  return *cache;
}

/// Blocks come in 16 sizes to each doubling, so that one that is nearly right will do.
size_t size_class(size_t bytes) {
  const size_t step = std::max(std::bit_floor(bytes) / 16, size_t{512});
  return bytes > max_cached_bytes ? bytes : (bytes + step - 1) / step * step;
}

}  // namespace

void* take_gpu_block(int gpu_index, size_t bytes) {
  BlockCache& cache = block_cache();
  const size_t size = size_class(bytes);
  void* block = nullptr;
  if (const std::scoped_lock lock(cache.mutex); true) {
    const auto found = std::ranges::find_if(
        cache.blocks, [&](const CachedBlock& own) { return own.gpu_index == gpu_index && own.bytes == size; });
    if (found != cache.blocks.end()) {
      if (found->may_be_in_use) {
        require_cuda(cudaDeviceSynchronize(), "finishing its work");
        for (CachedBlock& own : cache.blocks) own.may_be_in_use &= own.gpu_index != gpu_index;
      }
      block = found->block;
      cache.bytes -= size;
      cache.blocks.erase(found);
      return block;
    }
  }
  if (cudaMalloc(&block, size) == cudaSuccess) return block;
  cudaGetLastError();
  free_cached_gpu_blocks(gpu_index);
  require_cuda(cudaMalloc(&block, size), fmt::format("allocating {} bytes", bytes));
  return block;
}

void give_back_gpu_block(int gpu_index, void* block, size_t bytes) noexcept {
  if (bytes > max_cached_bytes) return static_cast<void>(cudaFree(block));
  BlockCache& cache = block_cache();
  const std::scoped_lock lock(cache.mutex);
  cache.bytes += cache.blocks.emplace_front(CachedBlock{gpu_index, block, size_class(bytes)}).bytes;
  for (; cache.bytes > max_cached_bytes || cache.blocks.size() > max_cached_blocks; cache.blocks.pop_back()) {
    cache.bytes -= cache.blocks.back().bytes;
    cudaFree(cache.blocks.back().block);
  }
}

void free_cached_gpu_blocks(int gpu_index) {
  BlockCache& cache = block_cache();
  const std::scoped_lock lock(cache.mutex);
  cache.blocks.remove_if([&](const CachedBlock& own) {
    if (own.gpu_index != gpu_index) return false;
    cache.bytes -= own.bytes;
    cudaFree(own.block);
    return true;
  });
}

}  // namespace sundog
