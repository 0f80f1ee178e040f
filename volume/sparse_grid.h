// Builds and owns a sparse grid.
#pragma once

#include <string>
#include <vector>

#include "core/memory.h"
#include "core/transform.h"
#include "volume/grid.h"
#include "volume/voxel_set.h"

namespace sundog {

/// Beyond this many voxels along an axis, a float cannot place a point within an eighth of a voxel.
constexpr int max_grid_side = 1 << 20;

class SparseGrid {
 public:
  /// `name` is the place to blame if the voxels span more than max_grid_side.
  SparseGrid(const VoxelSet& voxels, const Transform& index_to_world, const std::string& name);

  GridView view(Memory& memory) const;

  /// The view's coordinates are the indices minus this.
  Vec3i origin() const { return origin_; }
  const Transform& grid_to_world() const { return grid_to_world_; }
  /// Around all that is not zero, in the view's coordinates.
  Boxd bounds() const;
  /// The corners of the root cells that hold something, within the bounds.
  std::vector<Vec3d> outline() const;
  uint64_t nonzero_voxels() const { return nonzero_voxels_; }
  /// The optical depth across a cube with the occupied volume and the mean density, at extinction 1.
  double typical_column() const { return typical_column_; }

 private:
  GridView layout_;
  std::vector<GridCell> cells_;
  std::vector<uint16_t> values_;
  Vec3i origin_{};
  Transform grid_to_world_;
  uint64_t nonzero_voxels_;
  double typical_column_ = 0;
};

}  // namespace sundog
