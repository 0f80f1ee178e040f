// What the reader and the writer of .vdb files agree on.
#pragma once

#include <openvdb/io/Archive.h>
#include <openvdb/openvdb.h>

#include "volume/grid_storage.h"

namespace sundog::vdb {

/// Metadata of our own: an Orientation on the file, and a scan's size on its grid.
constexpr const char *up_key = "sundog_up", *front_key = "sundog_front", *dense_size_key = "sundog_dense_size";

/// In the order of GridClass.
constexpr openvdb::GridClass classes[] = {openvdb::GRID_UNKNOWN, openvdb::GRID_LEVEL_SET, openvdb::GRID_FOG_VOLUME,
                                          openvdb::GRID_STAGGERED};

}  // namespace sundog::vdb
