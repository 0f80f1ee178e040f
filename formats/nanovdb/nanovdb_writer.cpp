// Lays out NanoVDB's buffers directly. The library's builder would hold a second tree meanwhile, decides for itself
// which voxels are active, and is slow to compile.
#include <nanovdb/util/GridStats.h>

#include <algorithm>
#include <ostream>

#include "core/text.h"
#include "formats/nanovdb/nanovdb_format.h"
#include "formats/nanovdb/nanovdb_writer.h"
#include "formats/volume/grid_nodes.h"
#include "formats/volume/readers.h"

namespace sundog {
namespace {

/// A leaf or a tile, at its place in the tree.
struct TreeEntry {
  /// The root's key, then the slots in the upper and the lower node. Sorting by it gives the order in the buffer.
  std::array<uint64_t, 3> route{};
  const StoredLeaf* leaf = nullptr;
  const StoredTile* tile = nullptr;

  Vec3i corner() const { return leaf != nullptr ? leaf->corner : tile->corner; }
  bool is_tile(int side) const { return tile != nullptr && tile->side == side; }
};

using TreeEntries = std::span<const TreeEntry>;

nanovdb::Coord to_nanovdb(Vec3i at) { return {at.x, at.y, at.z}; }
Vec3i from_nanovdb(const nanovdb::Coord& at) { return {at[0], at[1], at[2]}; }

std::vector<TreeEntry> sorted_entries(const GridStorage& storage) {
  std::vector<TreeEntry> entries;
  entries.reserve(storage.leaves.size() + storage.tiles.size());
  for (const StoredLeaf& leaf : storage.leaves) entries.push_back({.leaf = &leaf});
  for (const StoredTile& tile : storage.tiles) entries.push_back({.tile = &tile});
  for (TreeEntry& entry : entries) {
    const nanovdb::Coord corner = to_nanovdb(entry.corner());
    entry.route = {nanovdb::NanoRoot<float>::DataType::CoordToKey(corner),
                   nanovdb::NanoUpper<float>::CoordToOffset(corner), nanovdb::NanoLower<float>::CoordToOffset(corner)};
  }
  std::ranges::sort(entries, {}, &TreeEntry::route);
  return entries;
}

/// Removes and returns the first entries, as far as they share a slot of the node at this depth below the root.
TreeEntries take_slot(TreeEntries& entries, size_t depth) {
  size_t count = 1;
  while (count < entries.size() && entries[count].route[depth] == entries[0].route[depth]) ++count;
  return std::exchange(entries, entries.subspan(count)).first(count);
}

/// One grid's buffer: the grid, the tree, the root with its table, and then the nodes, level by level.
template <class Value>
class NanoGridLayout {
 public:
  explicit NanoGridLayout(const VoxelGrid& grid)
      : nodes_(grid), background_(from_components<Value>(nodes_.storage().background)) {
    const std::vector<TreeEntry> entries = sorted_entries(nodes_.storage());
    allocate(entries);
    fill_root(entries);
    describe_grid(grid);
  }

  const nanovdb::NanoGrid<Value>& grid() const {
    return *reinterpret_cast<const nanovdb::NanoGrid<Value>*>(buffer_.data());
  }

 private:
  using Root = typename nanovdb::NanoRoot<Value>::DataType;
  using Upper = nanovdb::NanoUpper<Value>;
  using Lower = nanovdb::NanoLower<Value>;
  using Leaf = nanovdb::NanoLeaf<Value>;

  /// Of the active voxels under a node.
  struct Summary {
    nanovdb::CoordBBox bounds;
    nanovdb::Stats<Value> values;

    void add(const Summary& part) {
      if (part.bounds.empty()) return;
      bounds.expand(part.bounds.min()).expand(part.bounds.max());
      values.add(part.values);
    }
  };

  static constexpr uint64_t tree_offset = sizeof(nanovdb::GridData),
                            root_offset = tree_offset + sizeof(nanovdb::TreeData<3>);

  template <class T>
  T& at(uint64_t offset) {
    return *reinterpret_cast<T*>(&buffer_[offset / sizeof(nvdb::Chunk)]);
  }
  nanovdb::TreeData<3>& tree() { return at<nanovdb::TreeData<3>>(tree_offset); }

  void allocate(TreeEntries entries) {
    uint32_t root_slots = 0, uppers = 0, lowers = 0;
    for (; !entries.empty(); ++root_slots) {
      TreeEntries upper = take_slot(entries, 0);
      if (upper[0].is_tile(Upper::DIM)) continue;
      ++uppers;
      while (!upper.empty()) lowers += take_slot(upper, 1)[0].is_tile(Lower::DIM) ? 0 : 1;
    }
    next_node_[2] = root_offset + sizeof(Root) + root_slots * sizeof(typename Root::Tile);
    next_node_[1] = next_node_[2] + uppers * sizeof(Upper);
    next_node_[0] = next_node_[1] + lowers * sizeof(Lower);
    buffer_.resize((next_node_[0] + nodes_.storage().leaves.size() * sizeof(Leaf)) / sizeof(nvdb::Chunk));
    tree().mNodeOffset[3] = root_offset - tree_offset;
  }

  template <class Node>
  Node& add_node() {
    const uint64_t offset = std::exchange(next_node_[Node::LEVEL], next_node_[Node::LEVEL] + sizeof(Node));
    if (tree().mNodeCount[Node::LEVEL]++ == 0) tree().mNodeOffset[Node::LEVEL] = offset - tree_offset;
    return at<Node>(offset);
  }

  template <class Data>
  void set_statistics(Data& node, const Summary& summary) const {
    const bool is_empty = summary.bounds.empty();
    node.setMin(is_empty ? background_ : summary.values.min());
    node.setMax(is_empty ? background_ : summary.values.max());
    node.setAvg(static_cast<float>(summary.values.avg()));
    node.setDev(static_cast<float>(summary.values.std()));
  }

  /// Returns the tile's value. `level` is that of the node that it stands in for.
  Value count_tile(const StoredTile& tile, uint32_t level, Summary& summary) {
    const auto value = from_components<Value>(nodes_.value(tile));
    if (!tile.is_active) return value;
    Summary part{{to_nanovdb(tile.corner), to_nanovdb(tile.corner + splat(tile.side - 1))}};
    part.values.add(value, uint64_t{1} * tile.side * tile.side * tile.side);
    summary.add(part);
    ++tree().mTileCount[level];
    return value;
  }

  Summary fill(Leaf& leaf, TreeEntries entries) {
    const StoredLeaf& stored = *entries[0].leaf;
    const LeafValues values = nodes_.values(stored);
    Summary summary;
    auto& data = *leaf.data();
    for (int i = 0; i < 512; ++i) {
      data.mValues[i] = from_components<Value>(values[0][i], values[1][i], values[2][i]);
      if (!stored.active[i]) continue;
      data.mValueMask.setOn(i);
      summary.values.add(data.mValues[i]);
    }
    data.setOrigin(to_nanovdb(stored.corner));
    if (leaf.updateBBox()) summary.bounds = leaf.bbox();
    set_statistics(data, summary);
    return summary;
  }

  template <class Node>
  Summary fill(Node& node, TreeEntries entries) {
    using Child = typename Node::ChildNodeType;
    constexpr size_t depth = 3 - Node::LEVEL;
    const nanovdb::Coord origin = to_nanovdb(entries[0].corner()) & ~Node::MASK;
    Summary summary;
    auto& data = *node.data();
    for (auto& slot : data.mTable) slot.value = background_;
    while (!entries.empty()) {
      const TreeEntries inside = take_slot(entries, depth);
      const auto slot = static_cast<uint32_t>(inside[0].route[depth]);
      if (inside[0].is_tile(Child::DIM)) {
        data.mTable[slot].value = count_tile(*inside[0].tile, Child::LEVEL, summary);
        data.mValueMask.set(slot, inside[0].tile->is_active);
      } else {
        auto& child = add_node<Child>();
        data.mChildMask.setOn(slot);
        data.setChild(slot, &child);
        summary.add(fill(child, inside));
      }
    }
    // Readers find a node's origin from its bounds, so even empty ones must start inside it.
    constexpr uint64_t has_bounds = 2;
    data.mBBox = summary.bounds.empty() ? nanovdb::CoordBBox(origin, origin.offsetBy(-1)) : summary.bounds;
    data.mFlags = summary.bounds.empty() ? 0 : has_bounds;
    set_statistics(data, summary);
    return summary;
  }

  void fill_root(TreeEntries entries) {
    Root& root = at<Root>(root_offset);
    Summary summary;
    while (!entries.empty()) {
      const TreeEntries inside = take_slot(entries, 0);
      const nanovdb::Coord corner = to_nanovdb(inside[0].corner());
      auto& slot = *root.tile(root.mTableSize++);
      if (inside[0].is_tile(Upper::DIM)) {
        slot.setValue(corner, inside[0].tile->is_active, count_tile(*inside[0].tile, Upper::LEVEL, summary));
      } else {
        auto& upper = add_node<Upper>();
        slot.setChild(corner, &upper, &root);
        summary.add(fill(upper, inside));
      }
    }
    root.mBackground = background_;
    root.mBBox = summary.bounds;
    set_statistics(root, summary);
    tree().mVoxelCount = summary.values.size();
  }

  void describe_grid(const VoxelGrid& source) {
    auto& data = at<nanovdb::GridData>(0);
    data.mMagic = bit_copy<uint64_t>("NanoVDB0");  // the signature that every release accepts
    data.mChecksum = UINT64_MAX;                   // none
    data.mVersion = {};
    data.mGridCount = 1;
    data.mGridSize = buffer_.size() * sizeof(nvdb::Chunk);
    source.info.name.copy(data.mGridName, sizeof(data.mGridName) - 1);
    data.mGridClass = static_cast<nanovdb::GridClass>(nodes_.storage().grid_class);
    data.mGridType = nanovdb::mapToGridType<Value>();
    data.setMinMaxOn();
    data.setAverageOn();
    data.setStdDeviationOn();
    data.setBreadthFirstOn();
    place_grid(data, at<Root>(root_offset).mBBox, source.index_to_world);
  }

  static void place_grid(nanovdb::GridData& data, const nanovdb::CoordBBox& bounds, const Transform& to_world) {
    const auto vector = [](Vec3d v) { return nanovdb::Vec3d(v.x, v.y, v.z); };
    const auto matrix = [&](const Transform& map) { return std::array{vector(map.x), vector(map.y), vector(map.z)}; };
    data.mMap.set(matrix(to_world), matrix(inverse(to_world)), vector(to_world.origin), /*taper=*/1.0);
    data.mVoxelSize = {length(to_world.x), length(to_world.y), length(to_world.z)};
    data.mWorldBBox = {};
    if (bounds.empty()) return;
    // By NanoVDB's convention, voxel i reaches from i to i + 1 here.
    const Boxd world = transformed(
        {from_nanovdb(bounds.min()).as<double>(), from_nanovdb(bounds.max().offsetBy(1)).as<double>()}, to_world);
    data.mWorldBBox = {vector(world.low), vector(world.high)};
    data.setBBoxOn();
  }

  GridNodes nodes_;
  Value background_;
  std::vector<nvdb::Chunk> buffer_;
  uint64_t next_node_[3]{};  ///< By level.
};

/// The hash by which NanoVDB finds a grid by name.
uint64_t nanovdb_name_hash(std::string_view name) {
  uint64_t hash = 0;
  for (const unsigned char c : name) hash = hash * 67 + c + (hash >> 56);
  return hash;
}

/// Each grid is a segment of its own, so that only one buffer is held at a time. It is not compressed: Blosc is missing
/// from many builds of NanoVDB, and zip would take most of the time to write or load it.
template <class Value>
void write_segment(std::ostream& out, const VoxelGrid& source) {
  const NanoGridLayout<Value> layout(source);
  const nanovdb::GridData& grid = *layout.grid().data();
  const nanovdb::TreeData<3>& tree = *layout.grid().tree().data();
  const nanovdb::CoordBBox& bounds = layout.grid().indexBBox();
  const auto vector = [](const nanovdb::Vec3d& v) { return Vec3d{v[0], v[1], v[2]}; };
  const nvdb::SegmentHeader segment{{'N', 'a', 'n', 'o', 'V', 'D', 'B', '0'}, grid.mVersion.id(), 1, nvdb::Codec::None};
  const nvdb::GridHeader header{.grid_bytes = grid.mGridSize,
                                .stored_bytes = grid.mGridSize,
                                .name_hash = nanovdb_name_hash(source.info.name),
                                .active_voxels = tree.mVoxelCount,
                                .type = grid.mGridType,
                                .grid_class = grid.mGridClass,
                                .world_low = vector(grid.mWorldBBox.min()),
                                .world_high = vector(grid.mWorldBBox.max()),
                                .index_low = from_nanovdb(bounds.min()),
                                .index_high = from_nanovdb(bounds.max()),
                                .voxel_size = vector(grid.mVoxelSize),
                                .name_bytes = static_cast<uint32_t>(source.info.name.size() + 1),
                                .node_counts = {tree.mNodeCount[0], tree.mNodeCount[1], tree.mNodeCount[2], 1},
                                .tile_counts = {tree.mTileCount[0], tree.mTileCount[1], tree.mTileCount[2]},
                                .codec = segment.codec,
                                .version = segment.version};
  out.write(reinterpret_cast<const char*>(&segment), sizeof(segment));
  out.write(reinterpret_cast<const char*>(&header), sizeof(header));
  out.write(source.info.name.c_str(), header.name_bytes);
  out.write(reinterpret_cast<const char*>(&grid), static_cast<std::streamsize>(grid.mGridSize));
}

}  // namespace

void write_nanovdb(std::ostream& out, const Path& path, std::span<const VoxelGrid> grids,
                   const std::optional<Orientation>& orientation, Warnings& warnings) {
  if (orientation) warnings.add(path.string(), "NanoVDB cannot record which way is up; .vdb can");
  for (const VoxelGrid& grid : grids) {
    if (grid.dense_size.x > 0)
      warnings.add(path.string(), "NanoVDB cannot record that grid {} is a scan; .vdb can", quote(grid.info.name));
  }
  for (const VoxelGrid& grid : grids) {
    if (grid.channels.size() == 1) {
      write_segment<float>(out, grid);
    } else {
      write_segment<nanovdb::Vec3f>(out, grid);
    }
  }
}

}  // namespace sundog
