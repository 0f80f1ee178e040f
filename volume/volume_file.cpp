#include "volume/volume_file.h"

#include <algorithm>

#include "core/text.h"
#include "volume/files/readers.h"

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
    warnings.add(path.string(), "{} NaN or infinite values of grid {} were set to {}", grid.repaired_values,
                 quote(grid.info.name), grid.info.is_level_set ? "the background" : "0");
  }
  return contents;
}

}  // namespace sundog
