// What the automatic settings need to know about a grid's values.
#pragma once

#include "volume/sparse_grid.h"

namespace sundog {

/// A few thousand values that stand for all of a grid's voxels. A value that many voxels have is kept exactly.
class ValueSample {
 public:
  struct Entry {
    float value;
    double voxels;
  };

  ValueSample() = default;
  explicit ValueSample(std::vector<Entry> entries);

  /// In rising order.
  const std::vector<Entry>& entries() const { return entries_; }
  double voxels() const;
  /// Those from `low` to `high`.
  ValueSample within(float low, float high) const;
  /// The value that this share of the voxels does not exceed; 0 without any.
  float quantile(double share) const;
  /// The value that separates two classes best (Otsu 1979), with all above `ceiling` taken as that. For a single class,
  /// its value.
  float threshold(float ceiling) const;

 private:
  std::vector<Entry> entries_;
};

struct GridStatistics {
  uint64_t voxels = 0;  ///< That are not the background.
  ValueRange range{0, 0};
  ValueSample sample;
  double typical_column = 0, voxel_size = 1;
  double diagonal = 0;  ///< Of the bounds, in world units.
  int frames = 1;       ///< Whose voxels are in the sample.

  /// Of the voxels above the lowest value, which is often air, one in 200 exceeds this.
  float bright() const;
};

/// The background counts only in a scan.
GridStatistics measure_grid(const SparseGrid& grid, bool is_scan);

/// For the frames of a sequence: the values of both, and the typical column of the one where it is larger.
GridStatistics merged(const GridStatistics& a, const GridStatistics& b);

}  // namespace sundog
