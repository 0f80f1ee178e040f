// Reads and writes the grids of volume files.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/error.h"
#include "core/file.h"
#include "core/names.h"
#include "volume/sparse_grid.h"
#include "volume/voxel_grid.h"

namespace sundog {

/// Larger magnitudes count as infinite, so that sums of values stay finite.
constexpr float max_voxel_value = 1e30f;

/// What a raw file cannot say itself. Whatever is missing is taken from its name.
struct RawLayout {
  std::optional<Vec3i> size;
  std::string type;  ///< Such as "int16".
  Vec3d spacing{1, 1, 1};
  bool is_big_endian = false;
  uint64_t offset = 0;  ///< Bytes before the first voxel.
};

/// For RawLayout::is_big_endian.
constexpr Named<bool> byte_orders[] = {{"little", false}, {"big", true}};

/// What only some formats have a use for.
struct ScanOptions {
  RawLayout raw;
  std::string series;  ///< Of several in a folder or a file: a name, or a number from 0.
  int64_t frame = 0;   ///< A file with a single one ignores it.
};

struct VolumeContents {
  std::vector<GridInfo> grids;             ///< All that the file holds.
  std::vector<VoxelGrid> chosen;           ///< In the order of the choice.
  std::optional<Orientation> orientation;  ///< If the format or its metadata tells.
};

/// Given a file's grids, names the distinct scalar or vector ones to load. It is called once, and may throw.
using GridChoice = std::function<std::vector<size_t>(const std::vector<GridInfo>&)>;

/// Safe to call while other threads render.
VolumeContents read_volume(const Path& path, const GridChoice& choose, const ScanOptions& options, Warnings& warnings);

/// Whether the format that the name stands for can be written.
bool has_volume_writer(const Path& path);
/// Throws unless write_volume() may be expected to succeed.
void require_writable_volume(const Path& path);

/// Stores the grids as floats, all or nothing, as write_file() does. What the format cannot record is a warning.
void write_volume(const Path& path, std::span<const VoxelGrid> grids, const std::optional<Orientation>& orientation,
                  Warnings& warnings);

/// Each name with its type, for messages.
std::string list_grids(const std::vector<GridInfo>& grids);

}  // namespace sundog
