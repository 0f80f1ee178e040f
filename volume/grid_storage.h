// The nodes of a VDB tree, which OpenVDB and NanoVDB share.
#pragma once

#include <array>
#include <vector>

#include "core/box.h"

namespace sundog {

enum class GridClass : uint8_t { Unknown, LevelSet, Fog, Staggered };

/// A bit for each voxel of a leaf, in VDB's order: z fastest.
struct LeafMask {
  std::array<uint64_t, 8> words{};

  bool operator[](int voxel) const { return (words[voxel >> 6] >> (voxel & 63) & 1) != 0; }
  void set(int voxel) { words[voxel >> 6] |= uint64_t{1} << (voxel & 63); }

  static Vec3i position(int voxel) { return {voxel >> 6, voxel >> 3 & 7, voxel & 7}; }
};

/// 8^3 voxels.
struct StoredLeaf {
  Vec3i corner{};
  LeafMask active;
};

/// A cube of one value, with a side of 8, 128 or 4096.
struct StoredTile {
  Vec3i corner{};
  int side = 0;
  bool is_active = false;
};

/// What a grid's values do not tell. Above all, which voxels are active: a zero may be either.
struct GridStorage {
  GridClass grid_class = GridClass::Unknown;
  Vec3 background{};  ///< A scalar is in x.
  std::vector<StoredLeaf> leaves;
  std::vector<StoredTile> tiles;
};

/// A leaf's values by channel, in VDB's order. A scalar grid uses only the first channel.
using LeafValues = std::array<std::array<float, 512>, 3>;

}  // namespace sundog
