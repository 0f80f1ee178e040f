// Builds, refits and keeps trees on a GPU. nvcc reads this too.
#pragma once

#include "bvh/tree_store.h"

namespace sundog {

/// `make_memory` gives that of the GPU.
std::shared_ptr<TreeStore> make_gpu_tree_store(const MemoryMaker& make_memory);

/// Loads the builder's kernels onto the selected GPU, which the first build would otherwise wait for.
void load_tree_kernels();

}  // namespace sundog
