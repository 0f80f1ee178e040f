// Finds damage in a compressed scan before any time goes into building its grid.
#pragma once

#include "core/file.h"

namespace sundog {

/// For data that begins at `start` and must unpack to at least `bytes`. Ordinary data that ends as it should is not
/// unpacked.
void require_whole_gzip(const Path& path, uint64_t start, uint64_t bytes);
/// Throws if the file ends within a block. Nothing is unpacked.
void require_whole_bzip2(const Path& path);

}  // namespace sundog
