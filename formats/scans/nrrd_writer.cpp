// A scan as NRRD, which every tool for scans reads.
#include <ostream>

#include "core/text.h"
#include "formats/scans/scan.h"

namespace sundog {

void write_nrrd(std::ostream& out, const Path& path, std::span<const VoxelGrid> grids,
                const std::optional<Orientation>& /*orientation*/, Warnings& warnings) {
  const VoxelGrid& grid = grids.front();
  const Vec3i size = grid.dense_size;
  if (size.x == 0)
    fail("{}: only a scan can be written as NRRD, and {} is a sparse grid", path.string(), quote(grid.info.name));
  if (grids.size() > 1)
    warnings.add(path.string(), "it holds only {}, the first of {} grids; --grid chooses", quote(grid.info.name),
                 grids.size());
  if (!grid.info.labels.empty()) warnings.add(path.string(), "the labels' names and colours are not stored");
  const auto triple = [](Vec3d v) { return fmt::format("({},{},{})", v.x, v.y, v.z); };
  const Transform& placed = grid.index_to_world;
  const ScanSpace space = grid.info.scan.value_or(ScanFacts{}).space;
  const bool has_three = grid.channels.size() == 3, is_bytes = grid.info.value_type == "uint8x3";
  out << fmt::format("NRRD0004\ntype: {}\ndimension: {}\n", is_bytes ? "uint8" : "float", has_three ? 4 : 3)
      << (space.patient ? fmt::format("space: {}\n", name_of(patient_spaces, *space.patient)) : "space dimension: 3\n")
      << fmt::format("sizes: {}{} {} {}\n", has_three ? "3 " : "", size.x, size.y, size.z)
      << fmt::format("kinds: {}domain domain domain\n", is_bytes    ? "RGB-color "
                                                        : has_three ? "3-vector "
                                                                    : "")
      << fmt::format("space directions: {}{} {} {}\n", has_three ? "none " : "", triple(placed.x), triple(placed.y),
                     triple(placed.z))
      << fmt::format("space origin: {}\n", triple(placed.origin))
      << (space.unit ? fmt::format("space units: \"{0}\" \"{0}\" \"{0}\"\n", name_of(length_units, *space.unit)) : "")
      << "endian: little\nencoding: raw\n\n";
  for (int z = 0; z < size.z; ++z) {
    for (int y = 0; y < size.y; ++y) {
      std::vector<float> row;
      for (int x = 0; x < size.x; ++x) {
        for (const VoxelSet& channel : grid.channels) row.push_back(channel.voxel_at({x, y, z}));
      }
      is_bytes ? out << bytes_of<uint8_t>(std::vector<uint8_t>(row.begin(), row.end())) : out << bytes_of<float>(row);
    }
  }
}

}  // namespace sundog
