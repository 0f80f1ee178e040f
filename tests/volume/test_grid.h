#pragma once

#include <functional>

#include "volume/sparse_grid.h"

namespace sundog {

/// Voxels from -half_side to half_side, which is a multiple of 8.
inline VoxelSet voxels_from(int half_side, const std::function<float(Vec3i)>& value) {
  VoxelSet voxels;
  const int blocks = half_side / 4;
  for (int index = 0; index < blocks * blocks * blocks; ++index) {
    const Vec3i corner = Vec3i{index % blocks, index / blocks % blocks, index / blocks / blocks} * 8 - splat(half_side);
    VoxelSet::Block block{};
    for (int i = 0; i < 512; ++i) block[i] = value(corner + VoxelSet::position(i));
    voxels.add_block(corner, block);
  }
  return voxels;
}

struct TestGrid {
  explicit TestGrid(const VoxelSet& voxels) : grid(voxels, {}, "test"), view(grid.view(memory)) {}

  /// From index coordinates to the view's.
  Vec3 local(Vec3 index) const { return index - grid.origin().as<float>(); }

  HostMemory memory;
  SparseGrid grid;
  GridView view;
};

}  // namespace sundog
