// What the automatic settings need to know about a grid's values.
#pragma once

#include "volume/sparse_grid.h"

namespace sundog {

struct GridStatistics {
  uint64_t voxels = 0;  ///< That are not the background.
  ValueRange range{0, 0};
  float bright = 0;  ///< One voxel in 200 is above this.
  /// Otsu's threshold of all voxels, and that of the voxels above it: in a scan, air from tissue and tissue from bone.
  float lower_threshold = 0, upper_threshold = 0;
  double typical_column = 0, voxel_size = 1;
  double diagonal = 0;  ///< Of the bounds, in world units.
};

/// A large grid is sampled. The background counts only in a scan.
GridStatistics measure_grid(const SparseGrid& grid, bool is_scan);

/// For the frames of a sequence: the range and the size of both, and the rest from the one with more voxels.
GridStatistics merged(const GridStatistics& a, const GridStatistics& b);

}  // namespace sundog
