// What the readers of the two volume formats have in common.
#pragma once

#include <bitset>

#include "volume/volume_file.h"

namespace sundog {

/// Turns the values of one grid into densities and collects them.
class DensitySink {
 public:
  DensitySink(std::string place, const GridInfo& grid, const Transform& index_to_world, double background,
              Warnings& warnings);

  /// `values` and `active` are in VDB's order, z fastest.
  void add_leaf(Vec3i corner, const std::array<float, 512>& values, const std::bitset<512>& active);
  void add_tile(Vec3i corner, int side, float value, bool active);

  std::shared_ptr<const SparseGrid> finish();

 private:
  float density(float value, bool active);
  void require_place(Vec3i corner, int side) const;

  std::string place_;
  bool is_level_set_;
  Transform index_to_world_;
  float voxel_size_;
  Warnings& warnings_;
  VoxelSet voxels_;
  uint64_t repaired_ = 0;
};

/// The index of the grid to use as density. Throws, listing the grids, if there is none.
size_t choose_density_grid(const std::vector<GridInfo>& grids, const std::string& wanted, const Path& path,
                           Warnings& warnings);

VolumeFile read_openvdb(const Path& path, const std::string& grid_name, Warnings& warnings);
VolumeFile read_nanovdb(const Path& path, const std::string& grid_name, Warnings& warnings);

}  // namespace sundog
