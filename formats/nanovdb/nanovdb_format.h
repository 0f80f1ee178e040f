// The .nvdb container: segments, each a header, then a header and a name for each grid, then the grids.
#pragma once

#include <nanovdb/NanoVDB.h>

#include "volume/grid_storage.h"

namespace sundog::nvdb {

enum class Codec : uint16_t { None, Zip, Blosc };  // NOLINT(performance-enum-size): as stored

struct SegmentHeader {
  char signature[8];
  uint32_t version;
  uint16_t grid_count;
  Codec codec;
};

struct GridHeader {
  uint64_t grid_bytes, stored_bytes, name_hash, active_voxels;
  nanovdb::GridType type;
  nanovdb::GridClass grid_class;
  Vec3d world_low, world_high;
  Vec3i index_low, index_high;
  Vec3d voxel_size;
  uint32_t name_bytes;
  uint32_t node_counts[4], tile_counts[3];  ///< From the lowest level up.
  Codec codec;
  uint16_t padding;
  uint32_t version;
};
static_assert(sizeof(SegmentHeader) == 16 && sizeof(GridHeader) == 176);

/// Nodes are aligned to 32 bytes.
struct alignas(32) Chunk {
  char bytes[32];
};

/// The classes that GridClass names have the same numbers in NanoVDB.
inline GridClass from_nanovdb(nanovdb::GridClass grid_class) {
  return grid_class <= nanovdb::GridClass::Staggered ? static_cast<GridClass>(grid_class) : GridClass::Unknown;
}

}  // namespace sundog::nvdb
