// How grids cross to and from the helper, which alone links OpenVDB.
#pragma once

#include "formats/reader/pipe.h"
#include "volume/voxel_grid.h"

namespace sundog {

constexpr const char *openvdb_read_job = "OpenVDB", *openvdb_write_job = "OpenVDB's writer";

/// Comes before a grid's nodes.
struct GridPreamble {
  Transform index_to_world;
  GridClass grid_class = GridClass::Unknown;
  Vec3 background{};
  Vec3i dense_size{};
};

/// A StoredLeaf and its values follow, or a StoredTile and its value, or the grid is complete.
enum class NextNode : uint8_t { Leaf, Tile, None };

inline size_t leaf_bytes(bool is_vector) { return sizeof(LeafValues) / (is_vector ? 1 : 3); }

inline void send_info(const GridInfo& info, Pipe& pipe) {
  pipe.send(info.name);
  pipe.send(info.value_type);
  pipe.send(info.active_voxels);
  for (const bool flag : {info.is_scalar, info.is_level_set, info.is_vector}) pipe.send(flag);
}

inline GridInfo receive_info(Pipe& pipe) {
  return {pipe.receive_text(),  pipe.receive_text(),  pipe.receive<uint64_t>(),
          pipe.receive<bool>(), pipe.receive<bool>(), pipe.receive<bool>()};
}

/// Precedes some bytes of a file that is being written. The last has none.
struct FilePiece {
  int64_t offset = 0, size = 0;
};

}  // namespace sundog
