// OpenVDB overruns its buffers on damaged files, so it runs in the helper. It writes there too, so that nothing else
// need link it.
#include <ostream>

#include "formats/openvdb/openvdb_messages.h"
#include "formats/reader/isolation.h"
#include "formats/registry.h"
#include "formats/volume/grid_nodes.h"
#include "formats/volume/node_collector.h"
#include "formats/volume/readers.h"

namespace sundog {
namespace {

VoxelGrid receive_grid(const Path& path, const GridInfo& info, Pipe& pipe, Warnings& warnings) {
  const auto preamble = pipe.receive<GridPreamble>();
  NodeCollector collector(path.string(), info, preamble.index_to_world, preamble.grid_class, preamble.background,
                          warnings);
  LeafValues values;
  for (auto next = pipe.receive<NextNode>(); next != NextNode::None; next = pipe.receive<NextNode>()) {
    if (next == NextNode::Leaf) {
      const auto leaf = pipe.receive<StoredLeaf>();
      pipe.receive_bytes(&values, leaf_bytes(info.is_vector));
      collector.add_leaf(leaf, values);
    } else {
      const auto tile = pipe.receive<StoredTile>();
      collector.add_tile(tile, pipe.receive<Vec3>());
    }
  }
  VoxelGrid grid = collector.finish();
  grid.dense_size = preamble.dense_size;
  return grid;
}

VolumeContents read_openvdb(const Path& path, const GridChoice& choose, const ScanOptions& /*options*/,
                            Warnings& warnings) {
  require_unpacked(path);
  VolumeContents contents;
  run_in_helper({openvdb_read_job, path}, [&](Pipe& pipe) {
    pipe.send(path.string());
    contents.orientation = pipe.receive<std::optional<Orientation>>();
    for (auto count = pipe.receive<size_t>(); count > 0; --count) contents.grids.push_back(receive_info(pipe));
    for (const size_t index : checked_choice(path, choose, contents.grids)) {
      pipe.send(index);
      contents.grids[index] =
          contents.chosen.emplace_back(receive_grid(path, contents.grids[index], pipe, warnings)).info;
    }
  });
  return contents;
}

void send_grid(const VoxelGrid& grid, Pipe& pipe) {
  const GridNodes nodes(grid);
  const GridStorage& storage = nodes.storage();
  const bool is_vector = grid.channels.size() > 1;
  pipe.send(grid.info.name);
  pipe.send(is_vector);
  pipe.send(GridPreamble{grid.index_to_world, storage.grid_class, storage.background, grid.dense_size});
  for (const StoredTile& tile : storage.tiles) {
    pipe.send(NextNode::Tile);
    pipe.send(tile);
    pipe.send(nodes.value(tile));
  }
  for (const StoredLeaf& leaf : storage.leaves) {
    const LeafValues values = nodes.values(leaf);
    pipe.send(NextNode::Leaf);
    pipe.send(leaf);
    pipe.send_bytes(&values, leaf_bytes(is_vector));
  }
  pipe.send(NextNode::None);
}

/// The bytes come back to be written here, where a full disk is noticed and the old file is kept.
void write_openvdb(std::ostream& out, const Path& path, std::span<const VoxelGrid> grids,
                   const std::optional<Orientation>& orientation, Warnings& /*warnings*/) {
  run_in_helper({openvdb_write_job, path, "cannot write"}, [&](Pipe& pipe) {
    const bool can_seek = out.tellp() >= 0;
    pipe.send(path.string());
    pipe.send(can_seek);
    pipe.send(orientation);
    pipe.send(grids.size());
    for (const VoxelGrid& grid : grids) send_grid(grid, pipe);
    std::string bytes;
    for (auto piece = pipe.receive<FilePiece>(); piece.size > 0; piece = pipe.receive<FilePiece>()) {
      bytes.resize(static_cast<size_t>(piece.size));
      pipe.receive_bytes(bytes.data(), bytes.size());
      if (can_seek) out.seekp(piece.offset);
      out.write(bytes.data(), piece.size);
    }
  });
}

}  // namespace

Format openvdb_format() {
  return {
      .kind = FormatKind::Volume, .extensions = {{".vdb"}}, .read_volume = read_openvdb, .write_volume = write_openvdb};
}

}  // namespace sundog
