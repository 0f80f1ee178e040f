#pragma once

#include <functional>

#include "core/random.h"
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

/// Rough values up to 1, with gaps as wide as bricks.
inline float patchy_noise(Vec3i at) {
  const Vec3 p = at.as<float>();
  const float swell = std::sin(0.31f * p.x + 1) * std::sin(0.27f * p.y + 2) + 0.6f * std::sin(0.23f * p.z);
  return clamp(swell, 0.0f, 1.0f) * mix(0.6f, 1, to_unit(hash(0U, p)));
}

/// A level set, with a band of three voxels on either side.
inline VoxelSet sphere_distances(Vec3 center, float radius) {
  const int half_side = (static_cast<int>(radius) + 12) / 8 * 8;
  const VoxelSet below_band = voxels_from(
      half_side, [&](Vec3i at) { return clamp(length(at.as<float>() - center) - radius, -3.0f, 3.0f) - 3; });
  return changed(below_band, [](float value) { return value + 3; });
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
