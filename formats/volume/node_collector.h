// Collects the leaves and tiles of a VDB tree into a VoxelGrid.
#pragma once

#include "formats/volume/volume_file.h"

namespace sundog {

class NodeCollector {
 public:
  /// `place` is the file to blame.
  NodeCollector(std::string place, const GridInfo& info, const Transform& index_to_world, GridClass grid_class,
                Vec3 background, Warnings& warnings);

  void add_leaf(const StoredLeaf& leaf, const LeafValues& values);
  void add_tile(const StoredTile& tile, Vec3 value);

  /// Its active voxels are those that were added, whatever the file's header said.
  VoxelGrid finish();

 private:
  float repaired(float value, uint64_t voxels);
  void require_place(Vec3i corner, int side) const;

  std::string place_;
  VoxelGrid grid_;
  GridStorage storage_;
};

/// A library's vector, or its scalar in x.
template <class Value>
Vec3 components(const Value& value) {
  if constexpr (std::is_same_v<Value, bool>) {
    return {*reinterpret_cast<const uint8_t*>(&value) != 0 ? 1.0f : 0.0f, 0, 0};  // a file may hold any byte here
  } else if constexpr (requires { value[2]; }) {
    return {static_cast<float>(value[0]), static_cast<float>(value[1]), static_cast<float>(value[2])};
  } else {
    return {static_cast<float>(value), 0, 0};
  }
}

template <class Value>
void set_components(LeafValues& values, size_t voxel, const Value& value) {
  const Vec3 all = components(value);
  values[0][voxel] = all.x;
  if constexpr (requires { value[2]; }) {
    values[1][voxel] = all.y;
    values[2][voxel] = all.z;
  }
}

}  // namespace sundog
