// Reads and writes the grids of volume files.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/error.h"
#include "core/file.h"
#include "core/names.h"
#include "formats/volume/grid_storage.h"
#include "volume/sparse_grid.h"

namespace sundog {

/// Larger magnitudes count as infinite, so that sums of values stay finite.
constexpr float max_voxel_value = 1e30f;

struct GridInfo {
  std::string name, value_type;
  uint64_t active_voxels = 0;
  bool is_scalar = false;  ///< One number a voxel, of a type that can be read.
  bool is_level_set = false;
  bool is_vector = false;  ///< Three numbers a voxel, of a type that can be read.
};

/// One grid's values, in the file's own units and with their signs. All are finite.
struct VoxelGrid {
  GridInfo info;
  /// One, or three for a vector. Inactive voxels are 0, except in a level set, which keeps its signed background.
  std::vector<VoxelSet> channels;
  Transform index_to_world;
  float background = 0;  ///< As the file states it. Of a vector, the component of the greatest magnitude.
  /// Not zero for a scan: a full box of voxels, from index 0 to this minus 1.
  Vec3i dense_size{};
  /// How a sparse file held the grid, so that it can be written alike. Reset it after moving or adding voxels.
  std::optional<GridStorage> storage;
  uint64_t repaired_values = 0;  ///< How many were NaN, infinite or beyond max_voxel_value in the file.
};

/// How the subject stands in the file's coordinates.
struct Pose {
  Vec3d up{0, 1, 0}, front{0, 0, 1};
};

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

struct VolumeContents {
  std::vector<GridInfo> grids;    ///< All that the file holds.
  std::vector<VoxelGrid> chosen;  ///< In the order of the choice.
  std::optional<Pose> pose;       ///< If the format or its metadata tells.
};

/// Given a file's grids, names the distinct scalar or vector ones to load. It is called once, and may throw.
using GridChoice = std::function<std::vector<size_t>(const std::vector<GridInfo>&)>;

/// True for the extensions that read_volume() takes. Radiance images share .hdr, so such a file is looked into.
bool is_volume_file(const Path& path);

/// Safe to call while other threads render.
VolumeContents read_volume(const Path& path, const GridChoice& choose, const RawLayout& raw, Warnings& warnings);

/// Throws unless write_volume() may be expected to succeed: the name must end in .vdb or .nvdb.
void require_writable_volume(const Path& path);

/// Stores the grids as floats, all or nothing, as write_file() does. Only .vdb can record a pose, or that a grid is a
/// scan; what is lost is a warning.
void write_volume(const Path& path, std::span<const VoxelGrid> grids, const std::optional<Pose>& pose,
                  Warnings& warnings);

/// Each name with its type, for messages.
std::string list_grids(const std::vector<GridInfo>& grids);

/// The index of the scalar grid called `wanted`, or of the likeliest density if that is empty. Warns if the choice is a
/// guess, and throws, listing the grids, if there is none.
size_t choose_density_grid(const std::vector<GridInfo>& grids, const std::string& wanted, const Path& path,
                           Warnings& warnings);

struct VolumeFile {
  std::vector<GridInfo> grids;  ///< All that the file holds.
  std::shared_ptr<const SparseGrid> density;
};

/// One grid as plain density: the one called `grid_name`, or the likeliest if that is empty. Negative values become 0,
/// and a level set's inside becomes 1.
VolumeFile read_volume_file(const Path& path, const std::string& grid_name, Warnings& warnings);

}  // namespace sundog
