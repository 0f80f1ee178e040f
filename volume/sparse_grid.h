// Builds and owns a sparse grid.
#pragma once

#include <string>
#include <vector>

#include "core/memory.h"
#include "core/transform.h"
#include "core/unfilled_vector.h"
#include "volume/grid.h"
#include "volume/grid_info.h"
#include "volume/voxel_set.h"

namespace sundog {

/// Beyond this many voxels along an axis, a float cannot place a point within an eighth of a voxel.
constexpr int max_grid_side = 1 << 20;

/// A large scan of a few slices, whose bricks would be nearly empty. Its grid is laid flat: z runs across the slices,
/// which lie in one layer of bricks with a copy of the first below and of the last above.
struct FlatScan {
  int axis = 2, slices = 1;

  /// Both keep the order of the three axes.
  Vec3i laid_flat(Vec3i at) const { return {at[(axis + 1) % 3], at[(axis + 2) % 3], at[axis]}; }
  Vec3i as_stored(Vec3i at) const { return {at[(5 - axis) % 3], at[(6 - axis) % 3], at[(7 - axis) % 3]}; }
};

class SparseGrid {
 public:
  /// `name` is the place to blame if the voxels span more than max_grid_side.
  SparseGrid(const VoxelSet& voxels, const Transform& index_to_world, const std::string& name);
  /// A scan: the voxels from 0 to size - 1, which end sharply half a voxel further out.
  SparseGrid(VoxelSet voxels, Vec3i size, const Transform& index_to_world, const std::string& name,
             bool may_lay_flat = true);

  GridView view(Memory& memory) const;
  GridView host_view() const;

  /// Calls visit(corner, side, cell) for each brick and uniform cell, leaving out whatever can_skip(cell) accepts.
  void for_each_cell(const std::function<bool(const GridCell&)>& can_skip,
                     const std::function<void(Vec3i, int, const GridCell&)>& visit) const;

  /// The view's coordinates are the indices, laid flat if the scan is, minus this.
  Vec3i origin() const { return origin_; }
  const Transform& grid_to_world() const { return grid_to_world_; }
  /// Around all that is not the background, in the view's coordinates.
  Boxd bounds() const;
  /// The corners of some boxes around the same.
  std::vector<Vec3d> outline() const;
  /// Around the values within `shown`.
  std::vector<Vec3d> outline(ValueRange shown) const;
  /// Around the values that count: is_shown(low, high) says whether any in that range does.
  std::vector<Vec3d> outline_of(const std::function<bool(float, float)>& is_shown) const;
  bool is_laid_flat() const { return layout_.brick_layers < brick_corners; }
  /// Of all values within the bounds.
  ValueRange range() const { return range_; }
  /// The side of a cube with a voxel's volume, in world units.
  double voxel_size() const { return std::cbrt(std::abs(grid_to_world_.determinant())); }
  uint64_t nonzero_voxels() const { return nonzero_voxels_; }
  /// The optical depth across a cube with the occupied volume and the mean density, at extinction 1.
  double typical_column() const { return typical_column_; }

 private:
  void build(const VoxelSet& voxels, const std::string& name, const std::optional<FlatScan>& flat = std::nullopt,
             VoxelSet* spent = nullptr);

  GridView layout_;
  std::vector<GridCell> cells_;
  UnfilledVector<uint16_t> values_;
  Vec3i origin_{};
  Transform grid_to_world_;
  uint64_t nonzero_voxels_ = 0;
  ValueRange range_{0, 0};
  double typical_column_ = 0;
};

}  // namespace sundog
