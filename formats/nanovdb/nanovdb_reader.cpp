// Reads the .nvdb container itself, because each NanoVDB release accepts only some signatures and trusts every offset.
// The library supplies the layout of the nodes.
#include <blosc.h>
#include <zlib.h>

#include <Imath/half.h>

#include <fstream>
#include <sstream>

#include "core/text.h"
#include "formats/nanovdb/nanovdb_format.h"
#include "formats/nanovdb/nanovdb_writer.h"
#include "formats/registry.h"
#include "formats/volume/node_collector.h"
#include "formats/volume/readers.h"

namespace sundog {
namespace {

using nvdb::Chunk;
using nvdb::Codec;

constexpr uint32_t layout_version = 32;
constexpr uint64_t max_grid_bytes = uint64_t{64} << 30;

struct HalfBits {
  uint16_t bits;

  explicit operator float() const { return imath_half_to_float(bits); }
};

/// Walks a grid's nodes, checking that each lies within the buffer and that none is reached twice.
class GridBuffer {
 public:
  GridBuffer(uint64_t size, std::string name)
      : chunks_(new Chunk[size / sizeof(Chunk) + 1]), visited_(size / sizeof(Chunk)), name_(std::move(name)) {}

  char* bytes() { return reinterpret_cast<char*>(chunks_.get()); }

  template <class Value>
  VoxelGrid read(const GridInfo& info, nanovdb::GridType type, Warnings& warnings) {
    using Root = typename nanovdb::NanoRoot<Value>::DataType;
    const auto& grid = at<nanovdb::GridData>(bytes(), 0);
    if (grid.mGridType != type) damaged();
    const auto& tree = at<nanovdb::TreeData<3>>(&grid, sizeof(grid));
    const Root& root = at<Root>(&tree, tree.mNodeOffset[3]);
    const double *matrix = grid.mMap.mMatD, *offset = grid.mMap.mVecD;
    const auto column = [matrix](int i) { return Vec3d{matrix[i], matrix[3 + i], matrix[6 + i]}; };
    NodeCollector collector(name_, info, {column(0), column(1), column(2), {offset[0], offset[1], offset[2]}},
                            nvdb::from_nanovdb(grid.mGridClass), components(root.mBackground), warnings);
    for (size_t i = 0; i < root.mTableSize; ++i) {
      const auto& tile = at<typename Root::Tile>(&root, sizeof(Root) + i * sizeof(typename Root::Tile));
      const Vec3i corner{tile.origin()[0], tile.origin()[1], tile.origin()[2]};
      if (tile.child != 0) {
        read_node<nanovdb::NanoUpper<Value>>(&root, tile.child, corner, collector);
      } else {
        collector.add_tile({corner, 4096, tile.state != 0}, components(tile.value));
      }
    }
    return collector.finish();
  }

 private:
  [[noreturn]] void damaged() const { fail("{}: the grid's tree is damaged", name_); }

  template <class T>
  const T& at(const void* base, uint64_t offset, size_t extent = sizeof(T)) {
    const uint64_t position = static_cast<uint64_t>(static_cast<const char*>(base) - bytes()) + offset;
    const uint64_t size = visited_.size() * sizeof(Chunk), chunk = position / sizeof(Chunk);
    if (position % sizeof(Chunk) != 0 || position >= size || extent > size - position || visited_[chunk]) damaged();
    visited_[chunk] = true;
    return *reinterpret_cast<const T*>(bytes() + position);
  }

  template <class Node>
  void read_node(const void* parent, int64_t offset, Vec3i corner, NodeCollector& collector) {
    const auto& node = at<typename Node::DataType>(parent, static_cast<uint64_t>(offset));
    if constexpr (Node::LEVEL == 0) {
      if constexpr (std::is_same_v<typename Node::BuildType, nanovdb::FpN>) {
        if (node.bitWidth() > 16) damaged();
        at<char>(&node, sizeof(node), node.bitWidth() * size_t{64});
      }
      LeafValues values;
      for (uint32_t i = 0; i < 512; ++i) set_components(values, i, node.getValue(i));
      collector.add_leaf({corner, bit_copy<LeafMask>(&node.mValueMask)}, values);
    } else {
      constexpr int side = Node::ChildNodeType::DIM;
      for (uint32_t i = 0; i < Node::SIZE; ++i) {
        const nanovdb::Coord local = Node::OffsetToLocalCoord(i);
        const Vec3i child = corner + Vec3i{local[0], local[1], local[2]} * side;
        if (node.mChildMask.isOn(i)) {
          read_node<typename Node::ChildNodeType>(&node, node.mTable[i].child, child, collector);
        } else {
          collector.add_tile({child, side, node.mValueMask.isOn(i)}, components(node.mTable[i].value));
        }
      }
    }
  }

  std::unique_ptr<Chunk[]> chunks_;
  std::vector<bool> visited_;
  std::string name_;
};

struct NanoValueType {
  const char* name;
  VoxelGrid (GridBuffer::*read)(const GridInfo&, nanovdb::GridType, Warnings&) = nullptr;
  bool is_vector = false;
};

const NanoValueType& value_type(nanovdb::GridType type) {
  // In the order of nanovdb::GridType, with the additions of later releases.
  static constexpr NanoValueType types[] = {{"unknown"},
                                            {"float", &GridBuffer::read<float>},
                                            {"double", &GridBuffer::read<double>},
                                            {"int16", &GridBuffer::read<int16_t>},
                                            {"int32", &GridBuffer::read<int32_t>},
                                            {"int64", &GridBuffer::read<int64_t>},
                                            {"vec3f", &GridBuffer::read<nanovdb::Vec3f>, true},
                                            {"vec3d", &GridBuffer::read<nanovdb::Vec3d>, true},
                                            {"mask", &GridBuffer::read<nanovdb::ValueMask>},
                                            {"half", &GridBuffer::read<HalfBits>},
                                            {"uint32", &GridBuffer::read<uint32_t>},
                                            {"bool", &GridBuffer::read<bool>},
                                            {"rgba8"},
                                            {"fp4", &GridBuffer::read<nanovdb::Fp4>},
                                            {"fp8", &GridBuffer::read<nanovdb::Fp8>},
                                            {"fp16", &GridBuffer::read<nanovdb::Fp16>},
                                            {"fpn", &GridBuffer::read<nanovdb::FpN>},
                                            {"vec4f"},
                                            {"vec4d"},
                                            {"index"},
                                            {"onindex"},
                                            {"indexmask"},
                                            {"onindexmask"},
                                            {"pointindex"},
                                            {"vec3u8"},
                                            {"vec3u16"},
                                            {"uint8", &GridBuffer::read<uint8_t>}};
  const auto index = static_cast<size_t>(type);
  return types[index < std::size(types) ? index : 0];
}

GridInfo describe(std::string_view name, nanovdb::GridType type, nanovdb::GridClass grid_class,
                  uint64_t active_voxels) {
  using enum nanovdb::GridClass;
  const NanoValueType& values = value_type(type);
  // The integers of a point grid are offsets into its points.
  const bool is_points = grid_class == PointIndex || grid_class == PointData;
  const bool is_scalar = values.read != nullptr && !values.is_vector && !is_points;
  return {std::string(name.substr(0, name.find('\0'))), is_points ? "points" : values.name, active_voxels, is_scalar,
          is_scalar && grid_class == LevelSet,          values.is_vector && !is_points};
}

/// Returns the number of bytes written, or 0 for damaged data.
uint64_t unpack(Codec codec, std::string_view packed, char* to, uint64_t room) {
  if (codec == Codec::Zip) {
    uLongf got = room;
    const auto* from = reinterpret_cast<const Bytef*>(packed.data());
    return uncompress(reinterpret_cast<Bytef*>(to), &got, from, packed.size()) == Z_OK ? got : 0;
  }
  size_t claimed = 0;
  if (blosc_cbuffer_validate(packed.data(), packed.size(), &claimed) != 0 || claimed > room) return 0;
  return static_cast<uint64_t>(std::max(blosc_decompress_ctx(packed.data(), to, claimed, 1), 0));
}

/// Lists a file's grids from their headers, and reads only those that are asked for.
class Container {
 public:
  explicit Container(const Path& path) : name_(path.string()) {
    if (is_gzip_name(path)) {
      file_ = std::make_unique<std::istringstream>(read_file(path));
    } else {
      file_ = std::make_unique<std::ifstream>(path, std::ios::binary);
    }
    size_ = static_cast<uint64_t>(file_->seekg(0, std::ios::end).tellg());
    do {
      const auto header = peek<nvdb::SegmentHeader>();
      const std::string_view signature(header.signature, 8);
      if (!signature.starts_with("NanoVDB"))
        fail("{}: {}", name_, position_ == 0 ? "not a NanoVDB file" : "stray bytes follow the last grid");
      // Old raw grids share the container's signature, but have a checksum where it has its version.
      if (signature == "NanoVDB1" || (signature == "NanoVDB0" && !is_segment(header))) {
        list_raw_grid();
      } else {
        list_segment();
      }
    } while (position_ < size_);
  }

  const std::vector<GridInfo>& grids() const { return grids_; }

  VoxelGrid read(size_t index, Warnings& warnings) {
    const auto [start, stored_bytes, size, codec, type] = stored_[index];
    constexpr uint64_t best_ratio = 1 << 15;  // no codec does better, so a larger claim is damage
    if (size > max_grid_bytes || size / (codec == Codec::None ? 1 : best_ratio) > stored_bytes)
      fail("{}: a grid claims {} bytes", name_, size);
    GridBuffer buffer(size, name_);
    position_ = start;
    if (codec == Codec::None) take_into(buffer.bytes(), size);
    for (uint64_t filled = 0; codec != Codec::None && filled < size;) {
      const uint64_t got = unpack(codec, take_text(take<uint64_t>()), buffer.bytes() + filled, size - filled);
      if (got == 0) fail("{}: the compressed data of grid {} is damaged", name_, quote(grids_[index].name));
      filled += got;
    }
    return (buffer.*value_type(type).read)(grids_[index], type, warnings);
  }

 private:
  struct StoredGrid {
    uint64_t start, stored_bytes, size;
    Codec codec;
    nanovdb::GridType type;
  };

  static bool is_segment(const nvdb::SegmentHeader& header) {
    return header.version >> 21 <= 2 * layout_version && header.grid_count > 0 && header.codec <= Codec::Blosc;
  }

  void require_version(uint32_t version) const {
    if (version >> 21 != layout_version) {
      fail("{}: NanoVDB version {} is not supported; convert the file to version {}", name_, version >> 21,
           layout_version);
    }
  }

  void list_segment() {
    const auto header = take<nvdb::SegmentHeader>();
    require_version(header.version);
    if (header.codec > Codec::Blosc) fail("{}: unknown codec {}", name_, static_cast<int>(header.codec));
    std::vector<nvdb::GridHeader> headers;
    for (int i = 0; i < header.grid_count; ++i) {
      const nvdb::GridHeader& grid = headers.emplace_back(take<nvdb::GridHeader>());
      grids_.push_back(describe(take_text(grid.name_bytes), grid.type, grid.grid_class, grid.active_voxels));
    }
    for (const nvdb::GridHeader& grid : headers)
      stored_.push_back({advance(grid.stored_bytes), grid.stored_bytes, grid.grid_bytes, header.codec, grid.type});
  }

  void list_raw_grid() {
    struct Start {
      char signature_and_checksum[16];
      uint32_t version, flags_index_and_count[3];
      uint64_t size;
      char name[256], map_and_bounds[336];
      nanovdb::GridClass grid_class;
      nanovdb::GridType type;
      char rest[88];
      uint64_t active_voxels;
    };
    static_assert(sizeof(Start) == sizeof(nanovdb::GridData) + 64);
    const auto start = peek<Start>();
    require_version(start.version);
    grids_.push_back(describe({start.name, sizeof(start.name)}, start.type, start.grid_class, start.active_voxels));
    stored_.push_back(
        {advance(std::max<uint64_t>(start.size, sizeof(Start))), start.size, start.size, Codec::None, start.type});
  }

  void require_bytes(uint64_t count) const {
    if (count > size_ - position_) fail("{}: the file is cut short", name_);
  }

  /// Returns the position before.
  uint64_t advance(uint64_t count) {
    require_bytes(count);
    return std::exchange(position_, position_ + count);
  }

  void take_into(char* bytes, uint64_t count) {
    file_->seekg(static_cast<std::streamoff>(advance(count)));
    if (!file_->read(bytes, static_cast<std::streamsize>(count))) fail("{}: the file is cut short", name_);
  }

  std::string take_text(uint64_t count) {
    require_bytes(count);
    std::string text(count, '\0');
    take_into(text.data(), count);
    return text;
  }

  template <class T>
  T take() {
    return bit_copy<T>(take_text(sizeof(T)).data());
  }

  template <class T>
  T peek() {
    const T value = take<T>();
    position_ -= sizeof(T);
    return value;
  }

  std::string name_;
  std::unique_ptr<std::istream> file_;
  uint64_t position_ = 0, size_ = 0;
  std::vector<GridInfo> grids_;
  std::vector<StoredGrid> stored_;
};

VolumeContents read_nanovdb(const Path& path, const GridChoice& choose, const ScanOptions& /*options*/,
                            Warnings& warnings) {
  Container container(path);
  VolumeContents contents{container.grids()};
  for (const size_t index : checked_choice(path, choose, contents.grids))
    contents.grids[index] = contents.chosen.emplace_back(container.read(index, warnings)).info;
  return contents;
}

}  // namespace

Format nanovdb_format() {
  return {.kind = FormatKind::Volume,
          .extensions = {{".nvdb"}},
          .read_volume = read_nanovdb,
          .write_volume = write_nanovdb};
}

}  // namespace sundog
