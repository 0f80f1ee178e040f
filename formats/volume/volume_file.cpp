#include "formats/volume/volume_file.h"

#include <algorithm>

#include "core/text.h"
#include "formats/volume/readers.h"
#include "formats/volume/writers.h"

namespace sundog {
namespace {

enum class VolumeFormat : uint8_t { OpenVdb, NanoVdb, Nrrd, Nifti, Raw };

std::optional<VolumeFormat> volume_format(const Path& path) {
  const std::string extension = file_extension(path);
  if (extension == ".vdb") return VolumeFormat::OpenVdb;
  if (extension == ".nvdb") return VolumeFormat::NanoVdb;
  if (extension == ".nrrd" || extension == ".nhdr") return VolumeFormat::Nrrd;
  if (extension == ".nii" || extension == ".img" || extension == ".hdr") return VolumeFormat::Nifti;
  if (extension == ".raw") return VolumeFormat::Raw;
  return std::nullopt;
}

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

bool is_volume_file(const Path& path) {
  return file_extension(path) == ".hdr" ? has_nifti_header(path) : volume_format(path).has_value();
}

VolumeContents read_any_format(const Path& path, const GridChoice& choose, const RawLayout& raw, Warnings& warnings) {
  const std::optional<VolumeFormat> format = volume_format(path);
  if (!format)
    fail("{}: not a volume file: expected .vdb, .nvdb, .nrrd, .nhdr, .nii, .hdr, .img or .raw", path.string());
  require_readable(path);
  if (is_gzip_name(path) && (format == VolumeFormat::OpenVdb || format == VolumeFormat::Nrrd))
    fail("{}: this format cannot be read from inside a .gz file; unpack it with gunzip", path.string());
  try {
    switch (*format) {
      case VolumeFormat::OpenVdb: return read_openvdb(path, choose, warnings);
      case VolumeFormat::NanoVdb: return read_nanovdb(path, choose, warnings);
      case VolumeFormat::Nrrd: return read_nrrd(path, choose, warnings);
      case VolumeFormat::Nifti: return read_nifti(path, choose, warnings);
      case VolumeFormat::Raw: break;
    }
    return read_raw(path, choose, raw, warnings);
  } catch (const std::bad_alloc&) {
    fail("{}: the volume is too large for this machine's memory", path.string());
  }
}

VolumeContents read_volume(const Path& path, const GridChoice& choose, const RawLayout& raw, Warnings& warnings) {
  VolumeContents contents = read_any_format(path, choose, raw, warnings);
  for (const VoxelGrid& grid : contents.chosen) {
    if (grid.repaired_values == 0) continue;
    warnings.add(path.string(), "{} NaN or infinite values of grid {} were set to {}; beyond 1e30 counts as infinite",
                 grid.repaired_values, quote(grid.info.name), grid.info.is_level_set ? "the background" : "0");
  }
  return contents;
}

void require_writable_volume(const Path& path) {
  const std::optional<VolumeFormat> format = volume_format(path);
  if ((format != VolumeFormat::OpenVdb && format != VolumeFormat::NanoVdb) || is_gzip_name(path))
    fail("{}: a volume can be written only as .vdb or .nvdb", path.string());
  require_writable(path);
}

void write_volume(const Path& path, std::span<const VoxelGrid> grids, const std::optional<Orientation>& orientation,
                  Warnings& warnings) {
  require_writable_volume(path);
  const std::string place = path.string();
  if (grids.empty()) fail("{}: there is no grid to write", place);
  const bool is_openvdb = volume_format(path) == VolumeFormat::OpenVdb;
  if (orientation && !is_openvdb) warnings.add(place, "NanoVDB cannot record which way is up; .vdb can");
  for (const VoxelGrid& grid : grids) {
    const std::string name = quote(grid.info.name);
    if (!is_invertible(grid.index_to_world)) fail("{}: grid {} has a singular transform", place, name);
    if (has_more_digits_than_float(grid.info.value_type))
      warnings.add(place, "the {} values of grid {} are stored as 32-bit floats", grid.info.value_type, name);
    if (grid.dense_size.x > 0 && !is_openvdb)
      warnings.add(place, "NanoVDB cannot record that grid {} is a scan; .vdb can", name);
  }
  write_file_with(path, [&](std::ostream& out) {
    if (is_openvdb) {
      write_openvdb(out, grids, orientation, path);
    } else {
      write_nanovdb(out, grids);
    }
  });
}

}  // namespace sundog
