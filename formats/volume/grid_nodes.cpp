#include "formats/volume/grid_nodes.h"

#include <set>

namespace sundog {
namespace {

constexpr int root_tile_side = 1 << VoxelSet::top_shift;

/// The sides of a tree's cubes are 4096, 128 and 8.
int child_side(int side) { return side == root_tile_side ? 128 : 8; }

/// Calls value_of(voxels) for each channel.
template <class ValueOf>
Vec3 across_channels(const VoxelGrid& grid, ValueOf value_of) {
  if (grid.channels.size() == 1) return {value_of(grid.channels[0]), 0, 0};
  return {value_of(grid.channels[0]), value_of(grid.channels[1]), value_of(grid.channels[2])};
}

}  // namespace

GridNodes::GridNodes(const VoxelGrid& grid) : grid_(grid) {
  if (grid.storage) return;
  if (grid.info.is_level_set) {
    derived_.grid_class = GridClass::LevelSet;
  } else if (grid.channels.size() == 1 && grid.dense_size.x == 0) {
    derived_.grid_class = GridClass::Fog;
  }
  derived_.background = across_channels(grid, [](const VoxelSet& voxels) { return voxels.background(); });

  std::set<std::array<int, 3>> tops;
  const auto include = [&](Vec3i at) {
    tops.insert({at.x & -root_tile_side, at.y & -root_tile_side, at.z & -root_tile_side});
  };
  for (const VoxelSet& voxels : grid.channels)
    voxels.for_each_cube([&](Vec3i corner, int, VoxelSet::Cube) { include(corner); });
  for (int z = 0; z < grid.dense_size.z; z += root_tile_side) {
    for (int y = 0; y < grid.dense_size.y; y += root_tile_side) {
      for (int x = 0; x < grid.dense_size.x; x += root_tile_side) include({x, y, z});
    }
  }
  for (const auto& [x, y, z] : tops) derive_nodes({x, y, z}, root_tile_side);
}

Vec3 GridNodes::value_at(Vec3i at) const {
  return across_channels(grid_, [&](const VoxelSet& voxels) { return voxels.voxel_at(at); });
}

bool GridNodes::is_active(Vec3i at, Vec3 value) const {
  if (grid_.dense_size.x > 0) return min_component(at) >= 0 && min_component(grid_.dense_size - at) > 0;
  if (grid_.info.is_level_set) return std::abs(value.x) < derived_.background.x;
  return !(value == derived_.background);
}

/// In value and in activity.
bool GridNodes::is_uniform(Vec3i corner, int side) const {
  const Vec3i last = corner + splat(side - 1);
  if (grid_.dense_size.x > 0 && is_active(corner, {}) != is_active(last, {})) return false;
  // The set has no cubes with a side of 128, so such a one is tested as eight of 64.
  const int shift = highest_bit(static_cast<uint32_t>(side)) / 3 * 3, parts = side == 1 << shift ? 1 : 8;
  for (const VoxelSet& voxels : grid_.channels) {
    const float first = voxels.cube_at(corner, shift).value;
    for (int i = 0; i < parts; ++i) {
      const VoxelSet::Cube cube = voxels.cube_at(corner + Vec3i{i & 1, i >> 1 & 1, i >> 2} * (1 << shift), shift);
      if (!cube.is_uniform() || cube.value != first) return false;
    }
  }
  return true;
}

void GridNodes::derive_nodes(Vec3i corner, int side) {
  if (is_uniform(corner, side)) {
    const Vec3 value = value_at(corner);
    const bool active = is_active(corner, value);
    if (active || (grid_.info.is_level_set && value.x < 0)) derived_.tiles.push_back({corner, side, active});
  } else if (side == 8) {
    derive_leaf(corner);
  } else {
    const int step = child_side(side);
    for (int x = 0; x < side; x += step) {
      for (int y = 0; y < side; y += step) {
        for (int z = 0; z < side; z += step) derive_nodes(corner + Vec3i{x, y, z}, step);
      }
    }
  }
}

void GridNodes::derive_leaf(Vec3i corner) {
  StoredLeaf leaf{corner};
  leaf.active.words.fill(UINT64_MAX);  // so that values() replaces nothing with the background
  const LeafValues all = values(leaf);
  leaf.active = {};
  for (int i = 0; i < 512; ++i) {
    if (is_active(corner + LeafMask::position(i), {all[0][i], all[1][i], all[2][i]})) leaf.active.set(i);
  }
  if (grid_.info.is_level_set || leaf.active.words != LeafMask{}.words) derived_.leaves.push_back(leaf);
}

LeafValues GridNodes::values(const StoredLeaf& leaf) const {
  LeafValues all{};
  for (int channel = 0; channel < std::ssize(grid_.channels); ++channel) {
    const VoxelSet& voxels = grid_.channels[channel];
    const VoxelSet::Cube cube = voxels.cube_at(leaf.corner, 3);
    const float background = storage().background[channel];
    for (int i = 0; i < 512; ++i)
      all[channel][i] =
          grid_.info.is_level_set || leaf.active[i] ? voxels.voxel(cube, LeafMask::position(i)) : background;
  }
  return all;
}

}  // namespace sundog
