// Builds OpenVDB's trees node by node, and has the library store them.
#include "formats/openvdb/openvdb_writer.h"
#include "core/text.h"
#include "formats/openvdb/openvdb_format.h"
#include "formats/volume/grid_nodes.h"

namespace sundog {
namespace {

/// openvdb::io::Stream leaves out the table that lets other programs read one grid of several, and openvdb::io::File
/// does not notice a full disk.
struct SeekingArchive : openvdb::io::Archive {
  using Archive::write;
};

openvdb::Coord to_coord(Vec3i at) { return {at.x, at.y, at.z}; }

template <class Grid>
openvdb::GridBase::Ptr make_openvdb_grid(const GridNodes& nodes) {
  using Value = typename Grid::ValueType;
  const GridStorage& storage = nodes.storage();
  // From the library's registry, so that the many virtual functions of a grid are not compiled here.
  openvdb::GridBase::Ptr grid = openvdb::GridBase::createGrid(Grid::gridType());
  auto& root = static_cast<Grid&>(*grid).tree().root();
  root.setBackground(from_components<Value>(storage.background), /*updateChildNodes=*/false);
  for (const StoredTile& tile : storage.tiles) {
    const openvdb::Index level = tile.side == 8 ? 1 : tile.side == 128 ? 2 : 3;
    root.addTile(level, to_coord(tile.corner), from_components<Value>(nodes.value(tile)), tile.is_active);
  }
  for (const StoredLeaf& stored : storage.leaves) {
    const LeafValues values = nodes.values(stored);
    auto& leaf = *root.touchLeaf(to_coord(stored.corner));
    Value* const buffer = leaf.buffer().data();
    for (int i = 0; i < 512; ++i) {
      buffer[i] = from_components<Value>(values[0][i], values[1][i], values[2][i]);
      leaf.setActiveState(i, stored.active[i]);
    }
  }
  grid->setGridClass(vdb::classes[static_cast<size_t>(storage.grid_class)]);
  return grid;
}

openvdb::math::Transform::Ptr make_openvdb_transform(const VoxelGrid& grid, const Path& path) {
  const auto& [x, y, z, origin] = grid.index_to_world;
  try {
    return openvdb::math::Transform::createLinearTransform(
        openvdb::Mat4d(x.x, x.y, x.z, 0.0, y.x, y.y, y.z, 0.0, z.x, z.y, z.z, 0.0, origin.x, origin.y, origin.z, 1.0));
  } catch (const openvdb::ArithmeticError&) {
    fail("{}: the voxels of grid {} are too small for OpenVDB; write .nvdb instead", path.string(),
         quote(grid.info.name));
  }
}

template <class T>
void set_vector_metadata(openvdb::MetaMap& map, const char* key, Vector3<T> value) {
  map.insertMeta(key, openvdb::TypedMetadata<openvdb::math::Vec3<T>>({value.x, value.y, value.z}));
}

}  // namespace

void write_openvdb(std::ostream& out, const Path& path, std::span<const VoxelGrid> grids,
                   const std::optional<Orientation>& orientation, Warnings& /*warnings*/) {
  openvdb::initialize();
  openvdb::GridCPtrVec converted;
  for (const VoxelGrid& grid : grids) {
    const GridNodes nodes(grid);
    const openvdb::GridBase::Ptr made = grid.channels.size() == 1 ? make_openvdb_grid<openvdb::FloatGrid>(nodes)
                                                                  : make_openvdb_grid<openvdb::Vec3SGrid>(nodes);
    made->setName(grid.info.name);
    made->setTransform(make_openvdb_transform(grid, path));
    if (grid.dense_size.x > 0) set_vector_metadata(*made, vdb::dense_size_key, grid.dense_size);
    converted.push_back(made);
  }
  openvdb::MetaMap metadata;
  metadata.insertMeta("creator", openvdb::StringMetadata("sundog"));
  if (orientation) {
    set_vector_metadata(metadata, vdb::up_key, orientation->up);
    set_vector_metadata(metadata, vdb::front_key, orientation->front);
  }
  SeekingArchive().write(out, converted, /*seekable=*/out.tellp() >= 0, metadata);
}

}  // namespace sundog
