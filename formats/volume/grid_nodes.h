// A VoxelGrid as the leaves and tiles of a VDB tree, for the writers.
#pragma once

#include "formats/volume/volume_file.h"

namespace sundog {

class GridNodes {
 public:
  /// A grid from a sparse file keeps that file's nodes. In any other, the active voxels are a scan's whole box, a level
  /// set's band, or else all that differ from the background.
  explicit GridNodes(const VoxelGrid& grid);

  const GridStorage& storage() const { return grid_.storage ? *grid_.storage : derived_; }

  LeafValues values(const StoredLeaf& leaf) const;
  /// A scalar is in x.
  Vec3 value(const StoredTile& tile) const { return value_at(tile.corner); }

 private:
  Vec3 value_at(Vec3i at) const;
  bool is_active(Vec3i at, Vec3 value) const;
  bool is_uniform(Vec3i corner, int side) const;
  void derive_nodes(Vec3i corner, int side);
  void derive_leaf(Vec3i corner);

  const VoxelGrid& grid_;
  GridStorage derived_;
};

/// The inverse of set_components(), for float or a library's vector of floats.
template <class Value>
Value from_components(float x, float y, float z) {
  if constexpr (std::is_same_v<Value, float>) {
    return x;
  } else {
    return Value(x, y, z);
  }
}

template <class Value>
Value from_components(Vec3 all) {
  return from_components<Value>(all.x, all.y, all.z);
}

}  // namespace sundog
