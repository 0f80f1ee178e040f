// Tells files apart by a glance, which does not count as reading them.
#pragma once

#include <fstream>

#include "core/file.h"

namespace sundog {

/// Fewer, if that is all that a regular file has.
inline std::string first_bytes(const Path& path, size_t count) {
  std::error_code ignored;
  std::string bytes(is_regular_file(path, ignored) ? count : 0, '\0');
  if (!bytes.empty())
    bytes.resize(std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

inline bool is_tiff_name(const Path& path) {
  return (file_extension(path) == ".tif" || file_extension(path) == ".tiff") &&
         !path.filename().native().starts_with('.');
}

/// Scanners give their files any names, and old ones have no signature.
inline bool looks_like_dicom(const Path& path) {
  const std::string start = first_bytes(path, 132);
  return file_extension(path) == ".dcm" || file_extension(path) == ".ima" ||
         (start.size() == 132 && start.ends_with("DICM"));
}

}  // namespace sundog
