// Reads a density grid from a .vdb or .nvdb file.
#pragma once

#include <memory>

#include "core/error.h"
#include "core/file.h"
#include "volume/sparse_grid.h"

namespace sundog {

struct GridInfo {
  std::string name, value_type;
  uint64_t active_voxels = 0;
  bool is_scalar = false;  ///< Of a type that can be read as density.
  bool is_level_set = false;
};

struct VolumeFile {
  std::vector<GridInfo> grids;  ///< All that the file holds.
  std::shared_ptr<const SparseGrid> density;
};

/// Takes the grid called `grid_name`, or the likeliest one if that is empty.
VolumeFile read_volume_file(const Path& path, const std::string& grid_name, Warnings& warnings);

}  // namespace sundog
