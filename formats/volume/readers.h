// One reader a format. Each counts the values that it repairs, and leaves that warning to its caller.
#pragma once

#include <cstring>

#include "formats/volume/volume_file.h"

namespace sundog {

VolumeContents read_any_format(const Path& path, const GridChoice& choose, const RawLayout& raw, Warnings& warnings);

VolumeContents read_openvdb(const Path& path, const GridChoice& choose, Warnings& warnings);
VolumeContents read_nanovdb(const Path& path, const GridChoice& choose, Warnings& warnings);
VolumeContents read_nrrd(const Path& path, const GridChoice& choose, Warnings& warnings);
VolumeContents read_nifti(const Path& path, const GridChoice& choose, Warnings& warnings);
VolumeContents read_raw(const Path& path, const GridChoice& choose, const RawLayout& raw, Warnings& warnings);

/// True if the file can be read, and starts as a NIfTI or Analyze header does.
bool has_nifti_header(const Path& path);

/// Calls `choose`, and throws if it names a grid that cannot be read.
std::vector<size_t> checked_choice(const Path& path, const GridChoice& choose, const std::vector<GridInfo>& grids);

/// The T whose bytes lie at an address of any alignment.
template <class T>
T bit_copy(const void* bytes) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof(T));
  return value;
}

}  // namespace sundog
