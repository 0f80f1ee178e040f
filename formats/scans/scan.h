// Dense boxes of samples, which is what NRRD, NIfTI and raw files hold.
#pragma once

#include "formats/scans/sample_type.h"
#include "formats/volume/volume_file.h"

namespace sundog {

enum class ScanKind : uint8_t { Scalar, Color, Vector };

/// Voxels are stored with x fastest, and each has its samples side by side.
struct ScanLayout {
  Vec3i size{1, 1, 1};
  SampleType type = SampleType::Uint8;
  bool is_byte_swapped = false;
  ScanKind kind = ScanKind::Scalar;
  int samples_per_voxel = 1;        ///< Any beyond the third are passed over.
  double slope = 1, intercept = 0;  ///< From samples to values.
  Transform index_to_world;
  std::optional<Orientation> orientation;

  uint64_t voxel_count() const { return uint64_t{1} * size.x * size.y * size.z; }
  uint64_t slice_bytes() const { return sample_bytes(type) * samples_per_voxel * size.x * size.y; }
  uint64_t bytes() const { return slice_bytes() * size.z; }
};

/// Throws unless a grid can have these sides. Counts of bytes then fit in 64 bits.
inline Vec3i checked_scan_size(const Path& path, Vec3d size) {
  constexpr double max_voxels = 0x1p56;
  if (!(min_component(size) >= 1) || max_component(size) > max_grid_side || size.x * size.y * size.z > max_voxels) {
    fail("{}: a size of {:.0f} x {:.0f} x {:.0f} voxels is out of range; a side may have 1 to {}", path.string(),
         size.x, size.y, size.z, max_grid_side);
  }
  return size.as<int>();
}

inline void warn_of_unused_data(const Path& path, uint64_t bytes, Warnings& warnings) {
  warnings.add(path.string(), "{} bytes of data are unused; the header's sizes or type may be wrong", bytes);
}

/// Fills its argument with the next slice, or throws.
using SliceSource = std::function<void(std::span<char>)>;

/// Offers the scan to `choose`, and reads it if it is chosen. Only eight slices are held at a time.
VolumeContents read_scan(const Path& path, const ScanLayout& layout, const GridChoice& choose,
                         const SliceSource& next_slice);

}  // namespace sundog
