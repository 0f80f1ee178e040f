// Builds and refits trees on a GPU. nvcc reads this too.
#pragma once

#include <memory>

#include "bvh/wide_tree.h"

namespace sundog {

std::unique_ptr<TreeBuilder> make_gpu_tree_builder(int gpu_index);

// What that calls. They throw OutOfDeviceMemory.
std::optional<Tree> build_tree_on_gpu(int gpu_index, std::vector<Leaf>& leaves);
Tree refit_tree_on_gpu(int gpu_index, const WideTree& earlier, const std::vector<Leaf>& leaves);

}  // namespace sundog
