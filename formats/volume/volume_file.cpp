#include "formats/volume/volume_file.h"

#include <algorithm>

#include "core/read_log.h"
#include "core/text.h"
#include "formats/registry.h"
#include "formats/volume/readers.h"

namespace sundog {
namespace {

bool has_more_digits_than_float(std::string_view value_type) {
  constexpr std::string_view wide_types[] = {"double", "float64", "int32", "uint32",
                                             "int64",  "uint64",  "vec3d", "vec3i"};
  return std::ranges::any_of(wide_types, [&](std::string_view wide) { return value_type.starts_with(wide); });
}

}  // namespace

std::string list_grids(const std::vector<GridInfo>& grids) {
  std::string list;
  for (const GridInfo& grid : grids)
    list += fmt::format("{}{} ({})", list.empty() ? "" : ", ", quote(grid.name), grid.value_type);
  return list.empty() ? "no grids" : list;
}

std::vector<size_t> checked_choice(const Path& path, const GridChoice& choose, const std::vector<GridInfo>& grids) {
  std::vector<size_t> choice = choose(grids);
  for (const size_t index : choice) {
    const GridInfo& grid = grids.at(index);
    if (!grid.is_scalar && !grid.is_vector)
      fail("{}: grid {} is of type {}, which cannot be read", path.string(), quote(grid.name), quote(grid.value_type));
  }
  return choice;
}

VolumeContents read_volume(const Path& path, const GridChoice& choose, const ScanOptions& options, Warnings& warnings) {
  const Format* format = find_format(path);
  if (format == nullptr) format = match_extension(path).format;  // its reader says why it fails the probe
  if (format == nullptr || format->read_volume == nullptr)
    fail("{}: not a volume file: expected {}", path.string(), list_extensions(volume_extensions()));
  std::error_code ignored;
  is_directory(path, ignored) && format->recognises != nullptr ? ReadLog::require_allowed(path)
                                                               : require_readable(path);
  VolumeContents contents;
  try {
    contents = format->read_volume(path, choose, options, warnings);
  } catch (const std::bad_alloc&) {
    fail("{}: the volume is too large for this machine's memory", path.string());
  }
  for (const VoxelGrid& grid : contents.chosen) {
    if (grid.repaired_values == 0) continue;
    warnings.add(path.string(), "{} NaN or infinite values of grid {} were set to {}; beyond 1e30 counts as infinite",
                 grid.repaired_values, quote(grid.info.name), grid.info.is_level_set ? "the background" : "0");
  }
  return contents;
}

bool has_volume_writer(const Path& path) {
  const Format* const format = match_extension(path).format;
  return format != nullptr && format->write_volume != nullptr && format->extensions[0].name == file_extension(path);
}

void require_writable_volume(const Path& path) {
  if (!has_volume_writer(path) || is_gzip_name(path))
    fail("{}: a volume can be written only as {}", path.string(), list_extensions(writable_volume_extensions()));
  require_writable(path);
}

void write_volume(const Path& path, std::span<const VoxelGrid> grids, const std::optional<Orientation>& orientation,
                  Warnings& warnings) {
  require_writable_volume(path);
  const std::string place = path.string();
  if (grids.empty()) fail("{}: there is no grid to write", place);
  for (const VoxelGrid& grid : grids) {
    const std::string name = quote(grid.info.name);
    if (!is_invertible(grid.index_to_world)) fail("{}: grid {} has a singular transform", place, name);
    if (has_more_digits_than_float(grid.info.value_type))
      warnings.add(place, "the {} values of grid {} are stored as 32-bit floats", grid.info.value_type, name);
  }
  const Format& format = *match_extension(path).format;
  write_file_with(path, [&](std::ostream& out) { format.write_volume(out, path, grids, orientation, warnings); });
}

}  // namespace sundog
