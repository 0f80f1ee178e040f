// The only file that includes OpenVDB. The library overruns its buffers on damaged files, so it runs in a child
// process, which sends the voxels back.
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>

#include <fstream>

#include "core/isolation.h"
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

/// Comes before each leaf's voxels, and describes each tile. A side of zero ends the grid.
struct Region {
  Vec3i corner{};
  int side = 0;
  float value = 0;
  bool is_leaf = false, is_active = false;
};

struct LeafVoxels {
  std::array<float, 512> values{};
  std::bitset<512> active;
};

template <class Grid>
void send_voxels(const Grid& grid, Pipe& pipe) {
  for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
    LeafVoxels voxels;
    for (openvdb::Index i = 0; i < 512; ++i) {
      voxels.values[i] = static_cast<float>(leaf->getValue(i));
      voxels.active[i] = leaf->isValueOn(i);
    }
    pipe.send(Region{.corner = to_vector(leaf->origin()), .side = 8, .is_leaf = true});
    pipe.send(voxels);
  }
  auto tile = grid.tree().cbeginValueAll();
  tile.setMaxDepth(Grid::TreeType::DEPTH - 2);
  for (; tile; ++tile) {
    const openvdb::CoordBBox box = tile.getBoundingBox();
    const auto value = static_cast<float>(*tile);
    // Inactive tiles matter only inside a level set.
    if (tile.isValueOn() || value < 0)
      pipe.send(Region{to_vector(box.min()), box.dim().x(), value, false, tile.isValueOn()});
  }
  pipe.send(Region{});
}

void receive_voxels(Pipe& pipe, DensitySink& sink) {
  for (auto region = pipe.receive<Region>(); region.side > 0; region = pipe.receive<Region>()) {
    if (region.is_leaf) {
      const auto voxels = pipe.receive<LeafVoxels>();
      sink.add_leaf(region.corner, voxels.values, voxels.active);
    } else {
      sink.add_tile(region.corner, region.side, region.value, region.is_active);
    }
  }
}

/// Read through a stream that throws, because OpenVDB carries on with garbage after the end of a file.
openvdb::GridPtrVecPtr read_grids(const Path& path) {
  openvdb::initialize();
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  try {
    return openvdb::io::Stream(file, /*delayLoad=*/false).getGrids();
  } catch (const std::bad_alloc&) {
    fail("{}: the file is damaged, or too large for this machine's memory", path.string());
  } catch (const std::exception& error) {
    if (file.eof()) fail("{}: the file is cut short", path.string());
    fail("{}: not a readable OpenVDB file: {}", path.string(), quote(error.what()));
  }
}

void send_file(const Path& path, const std::string& grid_name, Pipe& pipe) {
  const openvdb::GridPtrVecPtr grids = read_grids(path);
  std::vector<GridInfo> infos;
  for (const openvdb::GridBase::Ptr& grid : *grids) {
    infos.push_back({grid->getName(), grid->valueType(), grid->activeVoxelCount(),
                     grid->apply<ScalarGrids>([](const auto& /*typed*/) {}),
                     grid->getGridClass() == openvdb::GRID_LEVEL_SET});
  }
  pipe.send(infos.size());
  for (const auto& [name, value_type, active_voxels, is_scalar, is_level_set] : infos) {
    pipe.send(name);
    pipe.send(value_type);
    pipe.send(active_voxels);
    pipe.send(is_scalar);
    pipe.send(is_level_set);
  }
  Warnings repeated_by_parent;
  (*grids)[choose_density_grid(infos, grid_name, path, repeated_by_parent)]->apply<ScalarGrids>([&](const auto& grid) {
    pipe.send(index_to_world(grid, path));
    pipe.send(static_cast<double>(grid.background()));
    send_voxels(grid, pipe);
  });
  pipe.flush();  // before the grids are freed, which the parent need not wait for
}

VolumeFile receive_file(const Path& path, const std::string& grid_name, Warnings& warnings, Pipe& pipe) {
  VolumeFile file;
  for (auto count = pipe.receive<size_t>(); count > 0; --count) {
    file.grids.push_back({pipe.receive_text(), pipe.receive_text(), pipe.receive<uint64_t>(), pipe.receive<bool>(),
                          pipe.receive<bool>()});
  }
  const GridInfo& chosen = file.grids[choose_density_grid(file.grids, grid_name, path, warnings)];
  const auto transform = pipe.receive<Transform>();
  DensitySink sink(path.string(), chosen, transform, pipe.receive<double>(), warnings);
  receive_voxels(pipe, sink);
  file.density = sink.finish();
  return file;
}

}  // namespace

VolumeFile read_openvdb(const Path& path, const std::string& grid_name, Warnings& warnings) {
  require_readable(path);
  VolumeFile file;
  run_isolated(
      path.string() + ": the file is damaged: OpenVDB crashed while reading it",
      [&](Pipe& pipe) { send_file(path, grid_name, pipe); },
      [&](Pipe& pipe) { file = receive_file(path, grid_name, warnings, pipe); });
  return file;
}

}  // namespace sundog
