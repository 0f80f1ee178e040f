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

/// DICOM files and their folders often do.
inline bool may_name_patient(const Path& path) {
  std::error_code ignored;
  return is_directory(path, ignored) || looks_like_dicom(path);
}

inline bool may_hold_series(const Path& path) {
  std::error_code ignored;
  return is_directory(path, ignored) || is_tiff_name(path);
}
constexpr std::string_view idle_series_warning = "ignored --series, which chooses in a folder or an OME-TIFF file";

}  // namespace sundog
