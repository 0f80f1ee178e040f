// Allocation on GPUs. CUDA's own takes longer than an edit or a small image does, so freed blocks are kept for reuse.
#pragma once

#include <cstddef>

namespace sundog {

// Any thread may call these, once it has selected the GPU.

/// Throws OutOfDeviceMemory.
void* take_gpu_block(int gpu_index, size_t bytes);
/// No work that uses the block may be under way.
void give_back_gpu_block(int gpu_index, void* block, size_t bytes) noexcept;
void free_cached_gpu_blocks(int gpu_index);

}  // namespace sundog
