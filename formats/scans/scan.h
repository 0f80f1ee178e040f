// Dense boxes of samples, which is what scanners, microscopes and many simulations write.
#pragma once

#include "formats/scans/sample_type.h"
#include "formats/volume/volume_file.h"

namespace sundog {

enum class ScanKind : uint8_t { Scalar, Color, Vector };

/// Voxels are stored with x fastest, and each has its samples side by side.
struct ScanLayout {
  ScanFacts facts;
  SampleType type = SampleType::Uint8;
  bool is_byte_swapped = false;
  ScanKind kind = ScanKind::Scalar;
  int samples_per_voxel = 1;               ///< Any beyond the third are passed over.
  double slope = 1, intercept = 0;         ///< From samples to values.
  std::optional<Orientation> orientation;  ///< Where no patient's space tells.

  uint64_t slice_bytes() const { return sample_bytes(type) * samples_per_voxel * facts.size.x * facts.size.y; }
  uint64_t bytes() const { return slice_bytes() * facts.size.z; }
};

/// One of a file's channels or arrays.
struct ScanPart {
  ScanLayout layout;
  Caption caption;
  std::vector<Caption> labels;
};

/// What the helper is asked for, again and again.
struct ScanRequest {
  size_t part;
  int64_t frame;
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

/// Fills its argument with a part's next slice, or throws.
using SliceSource = std::function<void(size_t part, int z, std::span<char>)>;

/// Offers the parts to `choose`, and reads those that are chosen. Only eight slices are held at a time.
VolumeContents read_scan(const Path& path, std::span<const ScanPart> parts, const GridChoice& choose,
                         const SliceSource& next_slice);

/// The same through a job of the helper: see helper/open_scan.h.
VolumeContents read_scan_in_helper(const std::string& job, const Path& path, const GridChoice& choose,
                                   const ScanOptions& options, Warnings& warnings);

void write_nrrd(std::ostream& out, const Path& path, std::span<const VoxelGrid> grids,
                const std::optional<Orientation>& orientation, Warnings& warnings);

}  // namespace sundog
