// Reads the .nvdb container itself, because each NanoVDB release accepts only some signatures and trusts every offset.
// The library supplies the layout of the nodes.
#include <blosc.h>
#include <nanovdb/NanoVDB.h>
#include <zlib.h>

#include "core/text.h"
#include "volume/grid_reader.h"

namespace sundog {
namespace {

constexpr uint32_t layout_version = 32;
constexpr uint64_t max_grid_bytes = uint64_t{64} << 30;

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
  char bounds[96];
  uint32_t name_bytes;
  char counts[36];
};
static_assert(sizeof(SegmentHeader) == 16 && sizeof(GridHeader) == 176);

struct StoredGrid {
  std::string_view bytes;
  uint64_t size = 0;
  Codec codec = Codec::None;
};

/// Nodes are aligned to 32 bytes.
struct alignas(32) Chunk {
  char bytes[32];
};

GridInfo describe(std::string_view name, nanovdb::GridType type, nanovdb::GridClass grid_class,
                  uint64_t active_voxels) {
  constexpr const char* type_names[] = {"unknown", "float", "double", "int16",  "int32", "int64", "vec3f",
                                        "vec3d",   "mask",  "half",   "uint32", "bool",  "rgba8", "fp4",
                                        "fp8",     "fp16",  "fpn",    "vec4f",  "vec4d", "index"};
  using enum nanovdb::GridType;
  const auto index = static_cast<size_t>(type);
  return {std::string(name.substr(0, name.find('\0'))), type_names[index < std::size(type_names) ? index : 0],
          active_voxels, type == Float || type == Double || type == Int32 || (type >= Fp4 && type <= FpN),
          grid_class == nanovdb::GridClass::LevelSet};
}

class Container {
 public:
  Container(std::string_view bytes, std::string name) : name_(std::move(name)) {
    if (!bytes.starts_with("NanoVDB")) fail("{}: not a NanoVDB file", name_);
    while (!bytes.empty()) {
      // Old raw grids share the container's signature, but have their version where it has none.
      if (bytes.starts_with("NanoVDB1") || (bytes.starts_with("NanoVDB0") && !is_segment(bytes))) {
        read_raw_grid(bytes);
      } else {
        read_segment(bytes);
      }
    }
  }

  const std::vector<GridInfo>& grids() const { return grids_; }

  std::vector<Chunk> inflate(size_t index) const {
    auto [bytes, size, codec] = stored_[index];
    constexpr uint64_t best_ratio = 1 << 15;  // no codec does better, so a larger claim is damage
    if (size > max_grid_bytes || size / best_ratio > bytes.size()) fail("{}: a grid claims {} bytes", name_, size);
    std::vector<Chunk> chunks(size / sizeof(Chunk) + 1);
    char* const buffer = chunks.front().bytes;
    uint64_t filled = 0;
    if (codec == Codec::None) filled = take(bytes, size).copy(buffer, size);
    while (filled < size) {
      const std::string_view packed = take(bytes, take<uint64_t>(bytes));
      const uint64_t got = unpack(codec, packed, buffer + filled, size - filled);
      if (got == 0) fail("{}: the compressed data of grid {} is damaged", name_, quote(grids_[index].name));
      filled += got;
    }
    return chunks;
  }

 private:
  static uint64_t unpack(Codec codec, std::string_view packed, char* to, uint64_t room) {
    if (codec == Codec::Zip) {
      uLongf got = room;
      const auto* from = reinterpret_cast<const Bytef*>(packed.data());
      return uncompress(reinterpret_cast<Bytef*>(to), &got, from, packed.size()) == Z_OK ? got : 0;
    }
    size_t claimed = 0;
    if (blosc_cbuffer_validate(packed.data(), packed.size(), &claimed) != 0 || claimed > room) return 0;
    return static_cast<uint64_t>(std::max(blosc_decompress_ctx(packed.data(), to, claimed, 1), 0));
  }

  bool is_segment(std::string_view bytes) const {
    const auto header = take<SegmentHeader>(bytes);
    return header.version >> 21 <= 2 * layout_version && header.grid_count > 0 && header.codec <= Codec::Blosc;
  }

  void require_version(uint32_t version) const {
    if (version >> 21 != layout_version) {
      fail("{}: NanoVDB version {} is not supported; convert the file to version {}", name_, version >> 21,
           layout_version);
    }
  }

  void read_segment(std::string_view& bytes) {
    const auto header = take<SegmentHeader>(bytes);
    if (!std::string_view(header.signature, 8).starts_with("NanoVDB"))
      fail("{}: stray bytes follow the last grid", name_);
    require_version(header.version);
    if (header.codec > Codec::Blosc) fail("{}: unknown codec {}", name_, static_cast<int>(header.codec));
    std::vector<GridHeader> headers;
    for (int i = 0; i < header.grid_count; ++i) {
      const GridHeader& grid = headers.emplace_back(take<GridHeader>(bytes));
      grids_.push_back(describe(take(bytes, grid.name_bytes), grid.type, grid.grid_class, grid.active_voxels));
    }
    for (const GridHeader& grid : headers)
      stored_.push_back({take(bytes, grid.stored_bytes), grid.grid_bytes, header.codec});
  }

  void read_raw_grid(std::string_view& bytes) {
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
    std::string_view peek = bytes;
    const auto start = take<Start>(peek);
    require_version(start.version);
    grids_.push_back(describe({start.name, sizeof(start.name)}, start.type, start.grid_class, start.active_voxels));
    stored_.push_back({take(bytes, std::max<uint64_t>(start.size, sizeof(Start))), start.size, Codec::None});
  }

  std::string_view take(std::string_view& bytes, uint64_t count) const {
    if (count > bytes.size()) fail("{}: the file is cut short", name_);
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
  }

  template <class T>
  T take(std::string_view& bytes) const {
    T value;
    take(bytes, sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }

  std::string name_;
  std::vector<GridInfo> grids_;
  std::vector<StoredGrid> stored_;
};

/// Walks a grid's nodes, checking that each lies within the buffer and that none is reached twice.
class GridBuffer {
 public:
  GridBuffer(std::vector<Chunk> chunks, std::string name)
      : chunks_(std::move(chunks)), visited_(chunks_.size()), name_(std::move(name)) {}

  std::shared_ptr<const SparseGrid> read(const GridInfo& info, Warnings& warnings) {
    const auto& grid = at<nanovdb::GridData>(chunks_.data(), 0);
    switch (grid.mGridType) {
      case nanovdb::GridType::Float: return read_as<float>(grid, info, warnings);
      case nanovdb::GridType::Double: return read_as<double>(grid, info, warnings);
      case nanovdb::GridType::Int32: return read_as<int32_t>(grid, info, warnings);
      case nanovdb::GridType::Fp4: return read_as<nanovdb::Fp4>(grid, info, warnings);
      case nanovdb::GridType::Fp8: return read_as<nanovdb::Fp8>(grid, info, warnings);
      case nanovdb::GridType::Fp16: return read_as<nanovdb::Fp16>(grid, info, warnings);
      case nanovdb::GridType::FpN: return read_as<nanovdb::FpN>(grid, info, warnings);
      default: damaged();
    }
  }

 private:
  [[noreturn]] void damaged() const { fail("{}: the grid's tree is damaged", name_); }

  template <class T>
  const T& at(const void* base, uint64_t offset, size_t bytes = sizeof(T)) {
    const char* const begin = chunks_.front().bytes;
    const uint64_t position = static_cast<uint64_t>(static_cast<const char*>(base) - begin) + offset;
    const uint64_t size = (chunks_.size() - 1) * sizeof(Chunk), chunk = position / sizeof(Chunk);
    if (position % sizeof(Chunk) != 0 || position >= size || bytes > size - position || visited_[chunk]) damaged();
    visited_[chunk] = true;
    return *reinterpret_cast<const T*>(begin + position);
  }

  template <class Value>
  std::shared_ptr<const SparseGrid> read_as(const nanovdb::GridData& grid, const GridInfo& info, Warnings& warnings) {
    using Root = typename nanovdb::NanoRoot<Value>::DataType;
    const auto& tree = at<typename nanovdb::NanoTree<Value>::DataType>(&grid, sizeof(grid));
    const Root& root = at<Root>(&tree, tree.mNodeOffset[3]);
    const double *matrix = grid.mMap.mMatD, *offset = grid.mMap.mVecD;
    const auto column = [matrix](int i) { return Vec3d{matrix[i], matrix[3 + i], matrix[6 + i]}; };
    DensitySink sink(name_, info, {column(0), column(1), column(2), {offset[0], offset[1], offset[2]}},
                     static_cast<double>(root.mBackground), warnings);
    for (size_t i = 0; i < root.mTableSize; ++i) {
      const auto& tile = at<typename Root::Tile>(&root, sizeof(Root) + i * sizeof(typename Root::Tile));
      const Vec3i corner{tile.origin()[0], tile.origin()[1], tile.origin()[2]};
      if (tile.child != 0) {
        read_node<nanovdb::NanoUpper<Value>>(&root, tile.child, corner, sink);
      } else {
        sink.add_tile(corner, 4096, static_cast<float>(tile.value), tile.state != 0);
      }
    }
    return sink.finish();
  }

  template <class Node>
  void read_node(const void* parent, int64_t offset, Vec3i corner, DensitySink& sink) {
    const auto& node = at<typename Node::DataType>(parent, static_cast<uint64_t>(offset));
    if constexpr (Node::LEVEL == 0) {
      if constexpr (std::is_same_v<typename Node::BuildType, nanovdb::FpN>) {
        if (node.bitWidth() > 16) damaged();
        at<char>(&node, sizeof(node), node.bitWidth() * size_t{64});
      }
      std::array<float, 512> values{};
      std::bitset<512> active;
      for (uint32_t i = 0; i < 512; ++i) {
        values[i] = static_cast<float>(node.getValue(i));
        active[i] = node.mValueMask.isOn(i);
      }
      sink.add_leaf(corner, values, active);
    } else {
      constexpr int side = Node::ChildNodeType::DIM;
      for (uint32_t i = 0; i < Node::SIZE; ++i) {
        const nanovdb::Coord local = Node::OffsetToLocalCoord(i);
        const Vec3i child = corner + Vec3i{local[0], local[1], local[2]} * side;
        if (node.mChildMask.isOn(i)) {
          read_node<typename Node::ChildNodeType>(&node, node.mTable[i].child, child, sink);
        } else {
          sink.add_tile(child, side, static_cast<float>(node.mTable[i].value), node.mValueMask.isOn(i));
        }
      }
    }
  }

  std::vector<Chunk> chunks_;
  std::vector<bool> visited_;
  std::string name_;
};

}  // namespace

VolumeFile read_nanovdb(const Path& path, const std::string& grid_name, Warnings& warnings) {
  const std::string bytes = read_file(path);
  const Container container(bytes, path.string());
  const size_t chosen = choose_density_grid(container.grids(), grid_name, path, warnings);
  return {container.grids(),
          GridBuffer(container.inflate(chosen), path.string()).read(container.grids()[chosen], warnings)};
}

}  // namespace sundog
