// What the readers of volume files share.
#pragma once

#include <cstring>

#include "formats/volume/volume_file.h"

namespace sundog {

/// Throws for a .gz file, for a reader whose library opens the file itself.
inline void require_unpacked(const Path& path) {
  if (is_gzip_name(path))
    fail("{}: this format cannot be read from inside a .gz file; unpack it with gunzip", path.string());
}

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
