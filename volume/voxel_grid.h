// A grid as it is read, generated or written, before it is packed for rendering.
#pragma once

#include <optional>

#include "core/transform.h"
#include "volume/grid_info.h"
#include "volume/grid_storage.h"
#include "volume/voxel_set.h"

namespace sundog {

/// One grid's values, in the file's own units and with their signs. All are finite.
struct VoxelGrid {
  GridInfo info;
  /// One, or three for a vector. Inactive voxels are 0, except in a level set, which keeps its signed background.
  std::vector<VoxelSet> channels;
  Transform index_to_world;
  float background = 0;  ///< As the file states it. Of a vector, the component of the greatest magnitude.
  /// Not zero for a scan: a full box of voxels, from index 0 to this minus 1.
  Vec3i dense_size{};
  /// How a sparse file held the grid, so that it can be written alike. Reset it after moving or adding voxels.
  std::optional<GridStorage> storage;
  uint64_t repaired_values = 0;  ///< How many were NaN, infinite or beyond max_voxel_value in the file.
};

}  // namespace sundog
