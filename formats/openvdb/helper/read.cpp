// Lists the grids of a .vdb file, waits for the parent's choice, and sends the nodes of those.
#include <openvdb/io/GridDescriptor.h>
#include <sys/resource.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <fstream>

#include "core/text.h"
#include "formats/openvdb/helper/conventions.h"
#include "formats/openvdb/openvdb_messages.h"
#include "formats/reader/helper/job.h"
#include "formats/volume/node_collector.h"
#include "formats/volume/readers.h"

namespace sundog {
namespace {

using ScalarGrids = openvdb::TypeList<openvdb::FloatGrid, openvdb::DoubleGrid, openvdb::Int32Grid, openvdb::Int64Grid,
                                      openvdb::BoolGrid, openvdb::MaskGrid>;
using VectorGrids = openvdb::TypeList<openvdb::Vec3SGrid, openvdb::Vec3DGrid, openvdb::Vec3IGrid>;

/// OpenVDB 13's. It adds grids of half values to version 224, and changes nothing else.
constexpr uint32_t newest_file_version = 225;

/// Earlier releases lack those grids, and a whole grid type takes half a minute to compile. So only their nodes are
/// instantiated here, and are copied into a grid of floats.
constexpr std::string_view half_tree_type = "Tree_half_5_4_3";
using HalfRoot = openvdb::FloatTree::RootNodeType::ValueConverter<openvdb::math::half>::Type;

template <class Node>
void copy_half_nodes(const Node& node, openvdb::FloatTree::RootNodeType& floats) {
  if constexpr (Node::LEVEL == 0) {
    auto& leaf = *floats.touchLeaf(node.origin());
    std::copy_n(node.buffer().data(), Node::SIZE, leaf.buffer().data());
    leaf.setValueMask(node.getValueMask());
  } else {
    for (auto child = node.cbeginChildOn(); child; ++child) copy_half_nodes(*child, floats);
    for (auto tile = node.cbeginValueAll(); tile; ++tile) {
      if (tile.isValueOn() || *tile < 0) floats.addTile(Node::LEVEL, tile.getCoord(), *tile, tile.isValueOn());
    }
  }
}

template <class Grids>
bool is_one_of(const openvdb::GridBase& grid) {
  return grid.apply<Grids>([](const auto& /*typed*/) {});
}

Vec3i to_vector(const openvdb::Coord& coord) { return {coord.x(), coord.y(), coord.z()}; }

template <class T>
std::optional<Vector3<T>> vector_metadata(const openvdb::MetaMap& map, const char* key) {
  const auto entry = map.getMetadata<openvdb::TypedMetadata<openvdb::math::Vec3<T>>>(key);
  if (!entry) return std::nullopt;
  return Vector3<T>{entry->value()[0], entry->value()[1], entry->value()[2]};
}

/// Reads only the grids that are asked for, as openvdb::io::File does, but from the caller's stream, and without
/// giving up at a grid of unknown type.
class VdbArchive : private openvdb::io::Archive {
 public:
  VdbArchive(std::istream& file, Path path) : file_(file), path_(std::move(path)) {
    require_known_version();
    readHeader(file_);
    openvdb::io::setStreamMetadataPtr(file_, stream_state_, /*transfer=*/false);
    openvdb::io::setVersion(file_, libraryVersion(), fileVersion());
    openvdb::io::setDataCompression(file_, compression());
    metadata_.readMeta(file_);
    for (int32_t count = readGridCount(file_); count > 0; --count) entries_.push_back(read_entry());
  }

  size_t grid_count() const { return entries_.size(); }

  GridInfo describe(size_t index) {
    const Entry& entry = entries_[index];
    if (!entry.grid) return {entry.descriptor.gridName(), entry.descriptor.gridType()};
    const openvdb::GridBase& grid = *entry.grid;
    const auto stated =
        tree_owner(index).grid->getMetadata<openvdb::Int64Metadata>(openvdb::GridBase::META_FILE_VOXEL_COUNT);
    const uint64_t count = stated && stated->value() > 0 ? stated->value() : load(index).activeVoxelCount();
    const bool is_scalar = is_one_of<ScalarGrids>(grid);
    return {entry.descriptor.gridName(),
            entry.is_half() ? "half" : grid.valueType(),
            count,
            is_scalar,
            is_scalar && grid.getGridClass() == openvdb::GRID_LEVEL_SET,
            is_one_of<VectorGrids>(grid)};
  }

  const openvdb::GridBase& load(size_t index) {
    Entry &entry = entries_.at(index), &owner = tree_owner(index);
    for (Entry* part : {&owner, &entry}) {
      if (part->is_loaded) continue;
      part->descriptor.seekToGrid(file_);
      read_here(*part);
    }
    if (&owner != &entry) entry.grid->setTree(owner.grid->baseTreePtr());
    return *entry.grid;
  }

  std::optional<Orientation> orientation() const {
    const auto up = vector_metadata<double>(metadata_, vdb::up_key),
               front = vector_metadata<double>(metadata_, vdb::front_key);
    if (up && front && is_invertible({*up, *front, cross(*up, *front)})) return Orientation{*up, *front};
    if (is_z_up()) return Orientation{{0, 0, 1}, {0, -1, 0}};
    return std::nullopt;
  }

 private:
  struct Entry {
    openvdb::io::GridDescriptor descriptor;
    openvdb::GridBase::Ptr grid;  ///< Null if its type is unknown. It has only its metadata until it is loaded.
    bool is_loaded = false;

    bool is_half() const { return descriptor.gridType() == half_tree_type; }
  };

  void require_known_version() {
    const auto magic = take<int64_t>();
    if (magic != openvdb::OPENVDB_MAGIC) fail("{}: not an OpenVDB file", path_.string());
    const auto version = take<uint32_t>();
    if (version > newest_file_version)
      fail("{}: OpenVDB file version {} is not supported; the newest is {}", path_.string(), version,
           newest_file_version);
    file_.seekg(0);
  }

  Entry read_entry() {
    Entry entry;
    openvdb::io::GridDescriptor& descriptor = entry.descriptor;
    try {
      entry.grid = descriptor.read(file_);
    } catch (const openvdb::LookupError&) {
      if (entry.is_half()) {
        entry.grid = openvdb::GridBase::createGrid(openvdb::FloatGrid::gridType());
      } else if (!inputHasGridOffsets()) {
        fail("{}: grid {} is of type {}, which cannot be read", path_.string(), quote(descriptor.gridName()),
             quote(descriptor.gridType()));
      }
      const auto [start, values, end] = take<std::array<int64_t, 3>>();
      descriptor.setGridPos(start);
      descriptor.setEndPos(end);
    }
    if (!inputHasGridOffsets()) {
      read_here(entry);
      return entry;
    }
    if (descriptor.getEndPos() < file_.tellg()) fail("{}: the table of grids is damaged", path_.string());
    if (std::cmp_greater(descriptor.getEndPos(), file_size(path_))) fail("{}: the file is cut short", path_.string());
    if (entry.grid) {
      descriptor.seekToGrid(file_);
      readGridCompression(file_);
      entry.grid->readMeta(file_);
    }
    descriptor.seekToEnd(file_);
    return entry;
  }

  /// The stream is at the start of the grid.
  void read_here(Entry& entry) {
    entry.is_loaded = true;
    if (!entry.is_half() || entry.descriptor.isInstance()) {
      readGrid(entry.grid, entry.descriptor, file_);
      return;
    }
    readGridCompression(file_);
    entry.grid->readMeta(file_);
    entry.grid->readTransform(file_);
    take<int32_t>();  // the number of buffers a leaf, which is always 1
    HalfRoot halves;
    halves.readTopology(file_);
    halves.readBuffers(file_);
    auto& floats = static_cast<openvdb::FloatGrid&>(*entry.grid).tree().root();
    floats.setBackground(halves.background(), /*updateChildNodes=*/false);
    copy_half_nodes(halves, floats);
  }

  /// An instance has its own name and transform, and another grid's tree.
  Entry& tree_owner(size_t index) {
    const openvdb::io::GridDescriptor& descriptor = entries_.at(index).descriptor;
    if (!descriptor.isInstance()) return entries_[index];
    for (Entry& entry : entries_) {
      if (entry.grid && entry.descriptor.uniqueName() == descriptor.instanceParentName()) return entry;
    }
    fail("{}: grid {} is an instance of a grid that is missing", path_.string(), quote(descriptor.gridName()));
  }

  /// The format has no up axis. Blender signs its files; EmberGen leaves only its clock on each grid.
  bool is_z_up() const {
    const auto creator = metadata_.getMetadata<openvdb::StringMetadata>("creator");
    if (creator) return creator->value().starts_with("Blender");
    return std::ranges::any_of(entries_, [](const Entry& entry) {
      return entry.grid && (*entry.grid)["simulation_time"] && (*entry.grid)["timestep"];
    });
  }

  template <class T>
  T take() {
    T value{};
    file_.read(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }

  std::istream& file_;
  Path path_;
  openvdb::io::StreamMetadata::Ptr stream_state_ = std::make_shared<openvdb::io::StreamMetadata>();
  openvdb::MetaMap metadata_;
  std::vector<Entry> entries_;
};

template <class Node>
void send_nodes(const Node& node, Pipe& pipe) {
  if constexpr (Node::LEVEL == 0) {
    LeafValues values;
    for (openvdb::Index i = 0; i < 512; ++i) set_components(values, i, node.getValue(i));
    pipe.send(NextNode::Leaf);
    pipe.send(StoredLeaf{to_vector(node.origin()), bit_copy<LeafMask>(&node.getValueMask())});
    pipe.send_bytes(&values, leaf_bytes(openvdb::VecTraits<typename Node::ValueType>::IsVec));
  } else {
    for (auto child = node.cbeginChildOn(); child; ++child) send_nodes(*child, pipe);
    for (auto tile = node.cbeginValueAll(); tile; ++tile) {
      const Vec3 value = components(*tile);
      if (!tile.isValueOn() && !(value.x < 0)) continue;  // inactive tiles matter only inside a level set
      pipe.send(NextNode::Tile);
      pipe.send(StoredTile{to_vector(tile.getCoord()), Node::ChildNodeType::DIM, tile.isValueOn()});
      pipe.send(value);
    }
  }
}

Transform index_to_world(const openvdb::GridBase& grid, const Path& path) {
  if (!grid.transform().isLinear())
    fail("{}: grid {} has a frustum transform; resample it to an affine one", path.string(), quote(grid.getName()));
  const openvdb::Mat4d matrix = grid.transform().baseMap()->getAffineMap()->getMat4();
  const auto row = [&](int i) { return Vec3d{matrix(i, 0), matrix(i, 1), matrix(i, 2)}; };
  return {row(0), row(1), row(2), row(3)};
}

/// Other tools pass metadata on when they edit a grid, so a scan's size counts only if the voxels still fill it.
Vec3i dense_size(const openvdb::GridBase& grid) {
  const std::optional<Vec3i> size = vector_metadata<int>(grid, vdb::dense_size_key);
  if (!size) return {};
  const openvdb::CoordBBox box = grid.evalActiveVoxelBoundingBox();
  const bool is_full =
      box.min() == openvdb::Coord(0) && to_vector(box.dim()) == *size && box.volume() == grid.activeVoxelCount();
  return is_full ? *size : Vec3i{};
}

void send_grid(const openvdb::GridBase& grid, const Path& path, Pipe& pipe) {
  const auto grid_class = static_cast<GridClass>(std::ranges::find(vdb::classes, grid.getGridClass()) - vdb::classes);
  GridPreamble preamble{index_to_world(grid, path), grid_class, {}, dense_size(grid)};
  grid.apply<ScalarGrids::Append<VectorGrids>>([&](const auto& typed) {
    preamble.background = components(typed.tree().root().background());
    pipe.send(preamble);
    send_nodes(typed.tree().root(), pipe);
  });
  pipe.send(NextNode::None);
}

/// OpenVDB allocates whatever a length in the file asks for. A sound file's emptiest leaves grow 95 times.
void limit_memory(const Path& path) {
  constexpr rlim_t least_bytes = 256 << 20, most_growth = 128;
  std::error_code ignored;
  rlim_t held_pages = 0;
  std::ifstream counts("/proc/self/statm");
  for (int field = 0; field < 6; ++field) counts >> held_pages;
  const rlim_t held_bytes = held_pages * static_cast<rlim_t>(getpagesize());
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = min(limit.rlim_cur, held_bytes + least_bytes + most_growth * file_size(path, ignored));
  setrlimit(RLIMIT_DATA, &limit);
}

void serve_reading(Pipe& pipe) {
  const Path path = pipe.receive_text();
  const tbb::global_control no_stacks_for_threads(tbb::global_control::max_allowed_parallelism, 1);
  limit_memory(path);
  openvdb::initialize();
  std::ifstream file(path, std::ios::binary);
  try {
    file.exceptions(std::ios::failbit | std::ios::badbit);  // or OpenVDB carries on with garbage after the end
    VdbArchive archive(file, path);
    pipe.send(archive.orientation());
    pipe.send(archive.grid_count());
    for (size_t index = 0; index < archive.grid_count(); ++index) send_info(archive.describe(index), pipe);
    // The parent ends this process when it has all that it wants.
    for (;;) send_grid(archive.load(pipe.receive<size_t>()), path, pipe);
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    fail("{}: the file is damaged, or too large for this machine's memory", path.string());
  } catch (const std::exception& error) {
    if (file.eof()) fail("{}: the file is cut short", path.string());
    fail("{}: not a readable OpenVDB file: {}", path.string(), quote(error.what()));
  }
}

const HelperJob reading_job(openvdb_read_job, serve_reading);

}  // namespace
}  // namespace sundog
