// Builds OpenVDB's trees node by node, and has the library store them.
#include "core/text.h"
#include "formats/openvdb/helper/conventions.h"
#include "formats/openvdb/openvdb_messages.h"
#include "formats/reader/helper/job.h"
#include "formats/volume/grid_nodes.h"

namespace sundog {
namespace {

/// openvdb::io::Stream leaves out the table that lets other programs read one grid of several, and openvdb::io::File
/// does not notice a full disk.
struct SeekingArchive : openvdb::io::Archive {
  using Archive::write;
};

/// A file that the parent writes.
class ParentFile : public std::streambuf {
 public:
  explicit ParentFile(Pipe& pipe) : pipe_(pipe) {}

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize size) override {
    piece_.append(bytes, static_cast<size_t>(size));
    if (piece_.size() >= 1 << 18) sync();
    return size;
  }
  int_type overflow(int_type byte) override {
    if (byte != traits_type::eof()) piece_.push_back(traits_type::to_char_type(byte));
    return 0;
  }
  int sync() override {
    if (piece_.empty()) return 0;
    pipe_.send(FilePiece{offset_, std::ssize(piece_)});
    pipe_.send_bytes(piece_.data(), piece_.size());
    offset_ += std::ssize(piece_);
    size_ = std::max(size_, offset_);
    piece_.clear();
    return 0;
  }
  pos_type seekoff(off_type step, std::ios::seekdir from, std::ios::openmode /*side*/) override {
    sync();
    offset_ = step + (from == std::ios::beg ? 0 : from == std::ios::cur ? offset_ : size_);
    return offset_;
  }
  pos_type seekpos(pos_type place, std::ios::openmode side) override { return seekoff(place, std::ios::beg, side); }

  Pipe& pipe_;
  std::string piece_;
  int64_t offset_ = 0, size_ = 0;
};

openvdb::Coord to_coord(Vec3i at) { return {at.x, at.y, at.z}; }

template <class Grid>
openvdb::GridBase::Ptr receive_nodes(Vec3 background, Pipe& pipe) {
  using Value = typename Grid::ValueType;
  // From the library's registry, so that the many virtual functions of a grid are not compiled here.
  openvdb::GridBase::Ptr grid = openvdb::GridBase::createGrid(Grid::gridType());
  auto& root = static_cast<Grid&>(*grid).tree().root();
  root.setBackground(from_components<Value>(background), /*updateChildNodes=*/false);
  LeafValues values{};
  for (auto next = pipe.receive<NextNode>(); next != NextNode::None; next = pipe.receive<NextNode>()) {
    if (next == NextNode::Tile) {
      const auto tile = pipe.receive<StoredTile>();
      const openvdb::Index level = tile.side == 8 ? 1 : tile.side == 128 ? 2 : 3;
      root.addTile(level, to_coord(tile.corner), from_components<Value>(pipe.receive<Vec3>()), tile.is_active);
      continue;
    }
    const auto stored = pipe.receive<StoredLeaf>();
    pipe.receive_bytes(&values, leaf_bytes(openvdb::VecTraits<Value>::IsVec));
    auto& leaf = *root.touchLeaf(to_coord(stored.corner));
    Value* const buffer = leaf.buffer().data();
    for (int i = 0; i < 512; ++i) {
      buffer[i] = from_components<Value>(values[0][i], values[1][i], values[2][i]);
      leaf.setActiveState(i, stored.active[i]);
    }
  }
  return grid;
}

template <class T>
void set_vector_metadata(openvdb::MetaMap& map, const char* key, Vector3<T> value) {
  map.insertMeta(key, openvdb::TypedMetadata<openvdb::math::Vec3<T>>({value.x, value.y, value.z}));
}

openvdb::GridBase::Ptr receive_grid(const std::string& path, Pipe& pipe) {
  const std::string name = pipe.receive_text();
  const auto is_vector = pipe.receive<bool>();
  const auto preamble = pipe.receive<GridPreamble>();
  openvdb::GridBase::Ptr grid = is_vector ? receive_nodes<openvdb::Vec3SGrid>(preamble.background, pipe)
                                          : receive_nodes<openvdb::FloatGrid>(preamble.background, pipe);
  grid->setGridClass(vdb::classes[static_cast<size_t>(preamble.grid_class)]);
  grid->setName(name);
  const auto& [x, y, z, origin] = preamble.index_to_world;
  try {
    grid->setTransform(openvdb::math::Transform::createLinearTransform(
        openvdb::Mat4d(x.x, x.y, x.z, 0.0, y.x, y.y, y.z, 0.0, z.x, z.y, z.z, 0.0, origin.x, origin.y, origin.z, 1.0)));
  } catch (const openvdb::ArithmeticError&) {
    fail("{}: the voxels of grid {} are too small for OpenVDB; write .nvdb instead", path, quote(name));
  }
  if (preamble.dense_size.x > 0) set_vector_metadata(*grid, vdb::dense_size_key, preamble.dense_size);
  return grid;
}

void serve_writing(Pipe& pipe) {
  openvdb::initialize();
  const std::string path = pipe.receive_text();
  const auto can_seek = pipe.receive<bool>();
  const auto orientation = pipe.receive<std::optional<Orientation>>();
  openvdb::GridCPtrVec grids(pipe.receive<size_t>());
  for (openvdb::GridBase::ConstPtr& grid : grids) grid = receive_grid(path, pipe);
  openvdb::MetaMap metadata;
  metadata.insertMeta("creator", openvdb::StringMetadata("sundog"));
  if (orientation) {
    set_vector_metadata(metadata, vdb::up_key, orientation->up);
    set_vector_metadata(metadata, vdb::front_key, orientation->front);
  }
  ParentFile file(pipe);
  std::ostream out(&file);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  SeekingArchive().write(out, grids, can_seek, metadata);
  out.flush();
  pipe.send(FilePiece{});
}

const HelperJob writing_job(openvdb_write_job, serve_writing);

}  // namespace
}  // namespace sundog
