// The only file that includes OpenVDB.
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>

#include <fstream>

#include "core/text.h"
#include "volume/grid_reader.h"

namespace sundog {
namespace {

using ScalarGrids = openvdb::TypeList<openvdb::FloatGrid, openvdb::DoubleGrid, openvdb::Int32Grid, openvdb::Int64Grid>;

Vec3i to_vector(const openvdb::Coord& coord) { return {coord.x(), coord.y(), coord.z()}; }

Transform index_to_world(const openvdb::GridBase& grid, const Path& path) {
  if (!grid.transform().isLinear()) {
    fail("{}: grid {} has a frustum transform; resample it to an affine one", path.string(), quote(grid.getName()));
  }
  const openvdb::Mat4d matrix = grid.transform().baseMap()->getAffineMap()->getMat4();
  const auto row = [&](int i) { return Vec3d{matrix(i, 0), matrix(i, 1), matrix(i, 2)}; };
  return {row(0), row(1), row(2), row(3)};
}

template <class Grid>
void copy_voxels(const Grid& grid, DensitySink& sink) {
  for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
    std::array<float, 512> values{};
    std::bitset<512> active;
    for (openvdb::Index i = 0; i < 512; ++i) {
      values[i] = static_cast<float>(leaf->getValue(i));
      active[i] = leaf->isValueOn(i);
    }
    sink.add_leaf(to_vector(leaf->origin()), values, active);
  }
  auto tile = grid.tree().cbeginValueAll();
  tile.setMaxDepth(Grid::TreeType::DEPTH - 2);
  for (; tile; ++tile) {
    const openvdb::CoordBBox box = tile.getBoundingBox();
    sink.add_tile(to_vector(box.min()), box.dim().x(), static_cast<float>(*tile), tile.isValueOn());
  }
}

/// Read through a stream that throws, because OpenVDB carries on with garbage after the end of a file.
openvdb::GridPtrVecPtr read_grids(const Path& path) {
  require_readable(path);
  openvdb::initialize();
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  try {
    return openvdb::io::Stream(file, /*delayLoad=*/false).getGrids();
  } catch (const std::exception& error) {
    if (file.eof()) fail("{}: the file is cut short", path.string());
    fail("{}: not a readable OpenVDB file: {}", path.string(), quote(error.what()));
  }
}

}  // namespace

VolumeFile read_openvdb(const Path& path, const std::string& grid_name, Warnings& warnings) {
  const openvdb::GridPtrVecPtr grids = read_grids(path);
  VolumeFile file;
  for (const openvdb::GridBase::Ptr& grid : *grids) {
    file.grids.push_back({grid->getName(), grid->valueType(), grid->activeVoxelCount(),
                          grid->apply<ScalarGrids>([](const auto& /*typed*/) {}),
                          grid->getGridClass() == openvdb::GRID_LEVEL_SET});
  }
  const size_t chosen = choose_density_grid(file.grids, grid_name, path, warnings);
  (*grids)[chosen]->apply<ScalarGrids>([&](const auto& grid) {
    DensitySink sink(path.string(), file.grids[chosen], index_to_world(grid, path),
                     static_cast<double>(grid.background()), warnings);
    copy_voxels(grid, sink);
    file.density = sink.finish();
  });
  return file;
}

}  // namespace sundog
