#include "formats/scans/scan.h"

#include <algorithm>

#include "formats/volume/readers.h"

namespace sundog {
namespace {

/// Returns how many values were not finite, and became 0.
uint64_t decode_slice(const ScanLayout& layout, std::span<char> bytes, float* values) {
  return with_sample_type(layout.type, [&]<class Sample>(Sample) {
    const size_t count = bytes.size() / sizeof(Sample);
    for (size_t i = 0; layout.is_byte_swapped && i < count; ++i)
      std::ranges::reverse(bytes.subspan(i * sizeof(Sample), sizeof(Sample)));
    uint64_t repaired = 0;
    for (size_t i = 0; i < count; ++i) {
      const double value =
          static_cast<double>(bit_copy<Sample>(&bytes[i * sizeof(Sample)])) * layout.slope + layout.intercept;
      const bool is_usable = std::abs(value) <= max_voxel_value;
      values[i] = is_usable ? static_cast<float>(value) : 0;
      repaired += is_usable ? 0 : 1;
    }
    return repaired;
  });
}

GridInfo describe(const ScanLayout& layout) {
  constexpr const char* names[] = {"density", "color", "vector"};
  const bool is_scalar = layout.kind == ScanKind::Scalar;
  return {.name = names[static_cast<size_t>(layout.kind)],
          .value_type = fmt::format("{}{}", sample_type_names[static_cast<size_t>(layout.type)], is_scalar ? "" : "x3"),
          .active_voxels = layout.voxel_count(),
          .is_scalar = is_scalar,
          .is_vector = !is_scalar};
}

}  // namespace

VolumeContents read_scan(const Path& path, const ScanLayout& layout, const GridChoice& choose,
                         const SliceSource& next_slice) {
  VolumeContents contents{.grids = {describe(layout)}, .orientation = layout.orientation};
  if (checked_choice(path, choose, contents.grids).empty()) return contents;
  if (!is_invertible(layout.index_to_world))
    fail("{}: the spacing or the directions of the voxels are zero, parallel or not finite", path.string());

  VoxelGrid& grid = contents.chosen.emplace_back(
      VoxelGrid{.info = contents.grids[0], .index_to_world = layout.index_to_world, .dense_size = layout.size});
  grid.channels.resize(grid.info.is_vector ? 3 : 1);
  // Left uninitialised, so that memory is touched only as a compressed file proves to hold what it claims.
  const size_t slice_bytes = layout.slice_bytes(), slice_values = slice_bytes / sample_bytes(layout.type);
  const auto bytes = std::make_unique_for_overwrite<char[]>(slice_bytes);
  const auto slab = std::make_unique_for_overwrite<float[]>(slice_values * std::min(8, layout.size.z));
  for (int z = 0; z < layout.size.z; z += 8) {
    for (int k = 0; k < std::min(8, layout.size.z - z); ++k) {
      next_slice({bytes.get(), slice_bytes});
      grid.repaired_values += decode_slice(layout, {bytes.get(), slice_bytes}, &slab[k * slice_values]);
    }
    for (size_t channel = 0; channel < grid.channels.size(); ++channel)
      grid.channels[channel].add_slab(&slab[channel], layout.size, z, layout.samples_per_voxel);
  }
  return contents;
}

}  // namespace sundog
