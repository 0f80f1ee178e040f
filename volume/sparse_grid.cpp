#include "volume/sparse_grid.h"

#include <malloc.h>

#include <algorithm>
#include <span>

#include "core/error.h"
#include "core/parallel.h"
#include "core/prefix_sum.h"

namespace sundog {
namespace {

using Kind = GridCell::Kind;

/// A cube and its neighbours towards +x, +y and +z: all that interpolation within the cube reads.
using Neighborhood = std::array<VoxelSet::Cube, 8>;

Vec3i neighbor_offset(int index) { return {index & 1, index >> 1 & 1, index >> 2}; }
size_t neighbor_index(Vec3i at) { return static_cast<size_t>(at.x >> 3 | at.y >> 3 << 1 | at.z >> 3 << 2); }
Vec3i within_cube(Vec3i at) { return {at.x & 7, at.y & 7, at.z & 7}; }

template <class Visit>
void for_each_position(Vec3i first, Vec3i end, int step, Visit visit) {
  for (int z = first.z; z < end.z; z += step) {
    for (int y = first.y; y < end.y; y += step) {
      for (int x = first.x; x < end.x; x += step) visit(Vec3i{x, y, z});
    }
  }
}

std::optional<FlatScan> as_flat_scan(Vec3i size) {
  constexpr double least_slice_voxels = 1 << 19;
  const int axis = largest_axis(-size), slices = size[axis];
  const bool is_large = static_cast<double>(size.x) * size.y * size.z / slices >= least_slice_voxels;
  return is_large && slices + 2 < brick_corners ? std::optional(FlatScan{axis, slices}) : std::nullopt;
}

/// Of the values that a scan stores. The background around its border is no part of it.
ValueRange range_within(const VoxelSet& voxels, Vec3i size) {
  std::vector<std::pair<Vec3i, VoxelSet::Cube>> cubes;
  voxels.for_each_cube([&](Vec3i corner, int /*side*/, VoxelSet::Cube cube) {
    if (min_component(corner) >= 0 && min_component(size - corner) > 0) cubes.emplace_back(corner, cube);
  });
  std::vector<ValueRange> ranges(cubes.size());
  const auto measure = [&](size_t i) {
    const VoxelSet::Block values = voxels.block(cubes[i].second);
    ValueRange range{values[0], values[0]};
    for_each_position({}, min(size - cubes[i].first, splat(8)), 1, [&](Vec3i at) {
      const float value = values[VoxelSet::offset(at)];
      range = {std::min(range.low, value), std::max(range.high, value)};
    });
    ranges[i] = range;
  };
  parallel_for(cubes.size(), measure, 256);
  ValueRange all{infinity, -infinity};
  for (const ValueRange& range : ranges) all = {min(all.low, range.low), max(all.high, range.high)};
  return all;
}

class GridBuilder {
 public:
  GridBuilder(const VoxelSet& voxels, const std::optional<FlatScan>& flat, std::vector<GridCell>& cells)
      : voxels_(voxels), flat_(flat), cells_(cells) {}

  Neighborhood root_neighborhood(Vec3i corner, int shift) const {
    Neighborhood around;
    for (int i = 0; i < 8; ++i) around[i] = voxels_.cube_at(stored(corner + neighbor_offset(i) * (1 << shift)), shift);
    return around;
  }

  /// Decides what cell `index` is, and appends the tables below it. Bricks get their values later.
  void lay_out(size_t index, int shift, const Neighborhood& around) {
    cells_[index] = {around[0].value, around[0].value, 0, Kind::Uniform, static_cast<uint16_t>(shift)};
    const bool is_tiled = std::ranges::all_of(around, &VoxelSet::Cube::is_uniform);
    if (is_tiled && std::ranges::all_of(around, [&](auto cube) { return cube.value == around[0].value; })) return;
    if (shift == brick_shift) {
      cells_[index].kind = Kind::Brick;
      cells_[index].link = is_tiled ? shared_brick(around) : new_brick(around);
      return;
    }
    const size_t first = cells_.size();
    cells_[index].kind = Kind::Table;
    cells_[index].link = static_cast<uint32_t>(first);
    cells_.resize(first + 512);
    for (int child = 0; child < 512; ++child) {
      Neighborhood inner;
      for (int i = 0; i < 8; ++i) {
        const Vec3i at = VoxelSet::position(child) + neighbor_offset(i);
        inner[i] = voxels_.child(around[neighbor_index(at)], stored(within_cube(at)));
      }
      if (flat_ && VoxelSet::position(child).z > 0) inner.fill({no_index, voxels_.background()});
      lay_out(first + child, shift - brick_shift, inner);
    }
  }

  /// Quantises the bricks. Those that turn out constant become uniform cells. If `spent` is the set that they come
  /// from, its blocks are freed along the way, so that a large scan is never held twice.
  UnfilledVector<uint16_t> fill_bricks(size_t stride, VoxelSet* spent) {
    std::vector<std::ranges::minmax_result<float>> ranges(bricks_.size());
    std::vector<uint8_t> varies(bricks_.size());
    const auto measure = [&](size_t brick) {
      const auto corners = gather(bricks_[brick]);
      ranges[brick] = std::ranges::minmax(std::span(corners).first(stride));
      varies[brick] = ranges[brick].min < ranges[brick].max ? 1 : 0;
    };
    parallel_for(bricks_.size(), measure, 64);

    const std::vector<uint64_t> numbers = prefix_sums(varies);
    UnfilledVector<uint16_t> values(numbers.back() * stride + brick_values - stride);
    std::ranges::fill(std::span(values).last(brick_values - stride), 0);  // a lookup may reach a whole brick
    const auto quantize = [&](size_t brick) {
      if (varies[brick] == 0) return;
      const double low = ranges[brick].min, scale = 65535 / (ranges[brick].max - low);
      const auto corners = gather(bricks_[brick]);
      std::ranges::transform(std::span(corners).first(stride), &values[numbers[brick] * stride],
                             [&](float value) { return static_cast<uint16_t>(std::lrint((value - low) * scale)); });
    };
    constexpr size_t batch = 1 << 15;
    const bool frees = spent != nullptr && bricks_.size() > batch;
    const auto last_used = frees ? blocks_by_last_use(batch) : std::vector<std::vector<uint32_t>>();
    for (size_t first = 0; first < bricks_.size(); first += batch) {
      parallel_for(std::min(batch, bricks_.size() - first), [&](size_t i) { quantize(first + i); }, 64);
      if (!frees) continue;
      for (const uint32_t block : last_used[first / batch]) spent->discard_block(block);
      malloc_trim(0);
    }

    for (GridCell& cell : cells_) {
      if (cell.kind != Kind::Brick) continue;
      cell = {ranges[cell.link].min, ranges[cell.link].max, static_cast<uint32_t>(numbers[cell.link]),
              varies[cell.link] != 0 ? Kind::Brick : Kind::Uniform};
    }
    return values;
  }

  /// Gives the tables below the one at `first` their ranges, and lets equal uniform cells claim larger cubes.
  void summarize(size_t first, Vec3i size, int shift) {
    const auto cell_at = [&](Vec3i at) -> GridCell& {
      return cells_[first + ((at.z * size.y + at.y) * size.x + at.x)];
    };
    for_each_position({}, size, 1, [&](Vec3i at) {
      GridCell& cell = cell_at(at);
      if (cell.kind != Kind::Table) return;
      summarize(cell.link, splat(8), shift - brick_shift);
      const std::span<const GridCell> children(&cells_[cell.link], 512);
      cell.low = std::ranges::min(children, {}, &GridCell::low).low;
      cell.high = std::ranges::max(children, {}, &GridCell::high).high;
    });
    for (int level = 1; 1 << level <= max_component(size); ++level) {
      const int side = 1 << level;
      for_each_position({}, size, side, [&](Vec3i corner) {
        const Vec3i end = min(corner + splat(side), size);
        bool is_equal = true;
        for_each_position(corner, end, side / 2, [&](Vec3i at) {
          const GridCell& part = cell_at(at);
          is_equal &=
              part.kind == Kind::Uniform && part.shift == shift + level - 1 && part.high == cell_at(corner).high;
        });
        if (is_equal) for_each_position(corner, end, 1, [&](Vec3i at) { ++cell_at(at).shift; });
      });
    }
  }

 private:
  /// Where the voxel set has a cube of the grid.
  Vec3i stored(Vec3i at) const { return flat_ ? flat_->as_stored({at.x, at.y, 0}) : at; }

  /// For each batch of so many bricks, the blocks that no later one needs.
  std::vector<std::vector<uint32_t>> blocks_by_last_use(size_t batch) const {
    std::vector<size_t> last(voxels_.block_count());
    for (size_t brick = 0; brick < bricks_.size(); ++brick) {
      for (const VoxelSet::Cube cube : bricks_[brick]) {
        if (!cube.is_uniform()) last[cube.link] = brick / batch;
      }
    }
    std::vector<std::vector<uint32_t>> blocks(bricks_.size() / batch + 1);
    for (uint32_t block = 0; block < last.size(); ++block) blocks[last[block]].push_back(block);
    return blocks;
  }

  uint32_t new_brick(const Neighborhood& around) {
    bricks_.push_back(around);
    return static_cast<uint32_t>(bricks_.size() - 1);
  }

  /// The bricks along the faces of a large tile are all alike.
  uint32_t shared_brick(const Neighborhood& around) {
    std::array<float, 8> key{};
    std::ranges::transform(around, key.begin(), &VoxelSet::Cube::value);
    const auto [found, is_new] = tile_bricks_.try_emplace(key);
    if (is_new) found->second = new_brick(around);
    return found->second;
  }

  std::array<float, brick_values> gather(const Neighborhood& around) const {
    std::array<float, brick_values> values{};
    float* next = values.data();
    if (const std::optional<FlatScan>& flat = flat_) {
      for_each_position({}, {brick_corners, brick_corners, flat->slices + 2}, 1, [&](Vec3i at) {
        at.z = clamp(at.z - 1, 0, flat->slices - 1);
        *next++ = voxels_.voxel(around[neighbor_index(at)], flat->as_stored(within_cube(at)));
      });
      return values;
    }
    for_each_position({}, {1, brick_corners, brick_corners}, 1, [&](Vec3i at) {
      voxels_.copy_row(around[neighbor_index(at)], at.y & 7, at.z & 7, next);
      next[brick_side] = voxels_.voxel(around[neighbor_index(at) + 1], within_cube(at));
      next += brick_corners;
    });
    return values;
  }

  const VoxelSet& voxels_;
  std::optional<FlatScan> flat_;
  std::vector<GridCell>& cells_;
  std::vector<Neighborhood> bricks_;
  std::map<std::array<float, 8>, uint32_t> tile_bricks_;
};

}  // namespace

SparseGrid::SparseGrid(const VoxelSet& voxels, const Transform& index_to_world, const std::string& name)
    : grid_to_world_(index_to_world) {
  build(voxels, name);
}

SparseGrid::SparseGrid(VoxelSet voxels, Vec3i size, const Transform& index_to_world, const std::string& name,
                       bool may_lay_flat)
    : grid_to_world_(index_to_world) {
  const std::optional<FlatScan> flat = may_lay_flat ? as_flat_scan(size) : std::nullopt;
  voxels.repeat_border(size, flat ? std::optional(flat->axis) : std::nullopt);
  if (flat) {
    const auto axis = [&](int i) { return flat->as_stored(unit_vector(i).as<int>()).as<double>(); };
    grid_to_world_ = grid_to_world_ * Transform{axis(0), axis(1), axis(2), {}};
  }
  const ValueRange stored = range_within(voxels, size);
  build(voxels, name, flat, &voxels);
  const Vec3 low = (-origin_).as<float>() - splat(0.5f);
  layout_.domain = {low, low + flat.value_or(FlatScan{}).laid_flat(size).as<float>()};
  range_ = stored;
  if (voxels.nonzero_count() < static_cast<double>(size.x) * size.y * size.z)
    range_ = {min(range_.low, voxels.background()), max(range_.high, voxels.background())};
}

void SparseGrid::build(const VoxelSet& voxels, const std::string& name, const std::optional<FlatScan>& flat,
                       VoxelSet* spent) {
  nonzero_voxels_ = static_cast<uint64_t>(voxels.nonzero_count());
  layout_.background = voxels.background();
  range_ = {voxels.background(), voxels.background()};
  if (voxels.low().x > voxels.high().x) return;
  if (max_component(voxels.high().as<double>() - voxels.low().as<double>()) >= max_grid_side) {
    fail("{}: the grid spans more than {} voxels along an axis", name, max_grid_side);
  }
  // The shallowest tree whose root table stays small beside the bricks.
  const FlatScan axes = flat.value_or(FlatScan{});
  const Vec3i low = axes.laid_flat(voxels.low()) - splat(1), high = axes.laid_flat(voxels.high()) + splat(1);
  const double root_budget = clamp(8.0 * static_cast<double>(voxels.block_count()), 0x1p15, 0x1p26);
  int shift = 0;
  Vec3i size{};
  do {
    shift += brick_shift;
    origin_ = cube_corner(low, shift);
    if (flat) origin_.z = low.z;
    size = (high - splat(1) - origin_) / (1 << shift) + splat(1);
  } while (shift != VoxelSet::top_shift && static_cast<double>(size.x) * size.y * size.z > root_budget);
  layout_ = {.root_size = size,
             .root_shift = shift,
             .low = low - origin_,
             .high = high - origin_,
             .domain = {(low - origin_).as<float>(), (high - origin_).as<float>()},
             .background = voxels.background()};

  if (flat) layout_.brick_layers = flat->slices + 2;
  layout_.brick_stride = static_cast<uint32_t>(layout_.brick_layers * square(brick_corners));

  GridBuilder builder(voxels, flat, cells_);
  cells_.resize(static_cast<size_t>(size.x) * size.y * size.z);
  size_t index = 0;
  for_each_position({}, size, 1, [&](Vec3i at) {
    builder.lay_out(index++, shift, builder.root_neighborhood(origin_ + at * (1 << shift), shift));
  });
  values_ = builder.fill_bricks(layout_.brick_stride, spent);
  builder.summarize(0, size, shift);

  for (const GridCell& cell : std::span(cells_).first(index))
    range_ = {min(range_.low, cell.low), max(range_.high, cell.high)};
  grid_to_world_ = grid_to_world_ * translation(origin_.as<double>());
  typical_column_ =
      voxels.total() / max(voxels.nonzero_count(), 1.0) * std::cbrt(voxels.nonzero_count()) * voxel_size();
}

GridView SparseGrid::view(Memory& memory) const {
  GridView view = layout_;
  view.cells = memory.share(cells_);
  view.values = memory.share(Span<const uint16_t>{values_.data(), values_.size()});
  return view;
}

GridView SparseGrid::host_view() const {
  HostMemory memory;  // shares the arrays, and owns nothing
  return view(memory);
}

void SparseGrid::for_each_cell(const std::function<bool(const GridCell&)>& can_skip,
                               const std::function<void(Vec3i, int, const GridCell&)>& visit) const {
  const auto visit_table = [&](const auto& self, size_t index, Vec3i corner, Vec3i size, int side) -> void {
    for_each_position(corner, corner + size * side, side, [&](Vec3i at) {
      const GridCell& cell = cells_[index++];
      if (can_skip(cell)) return;
      if (cell.kind == Kind::Table) {
        self(self, cell.link, at, splat(8), side / 8);
      } else {
        visit(at, side, cell);
      }
    });
  };
  visit_table(visit_table, 0, {}, layout_.root_size, 1 << layout_.root_shift);
}

std::vector<Vec3d> SparseGrid::outline() const {
  return outline_of(
      [background = layout_.background](float low, float high) { return low != background || high != background; });
}

std::vector<Vec3d> SparseGrid::outline(ValueRange shown) const {
  return outline_of([shown](float low, float high) { return high >= shown.low && low <= shown.high; });
}

std::vector<Vec3d> SparseGrid::outline_of(const std::function<bool(float, float)>& is_shown) const {
  constexpr size_t max_searched_bricks = 16384;
  const GridView grid = host_view();
  const bool is_small = values_.size() / layout_.brick_stride <= max_searched_bricks;
  // Cells are gathered into boxes of one 32nd of the grid or less, which is close enough to frame.
  const int shift =
      max(highest_bit(static_cast<uint32_t>(max(max_component(grid.high - grid.low), 1))) - 5, brick_shift);
  std::map<std::array<int, 3>, Box> boxes;
  const auto visit = [&](Vec3i corner, int side, const GridCell& cell) {
    Box& box = boxes[{corner.x >> shift, corner.y >> shift, corner.z >> shift}];
    if (!is_small || cell.kind != Kind::Brick) {
      box.grow(Box{corner.as<float>(), (corner + splat(side)).as<float>()});
      return;
    }
    for (int i = 0; i < 512; ++i) {
      const float value = grid.corner_value(cell, VoxelSet::position(i));
      const Vec3 at = (corner + VoxelSet::position(i)).as<float>();
      if (is_shown(value, value)) box.grow(Box{at - splat(1.0f), at + splat(1.0f)});
    }
  };
  for_each_cell([&](const GridCell& cell) { return !is_shown(cell.low, cell.high); }, visit);
  std::vector<Vec3d> corners;
  for (const auto& [key, box] : boxes) {
    const Box within{max(box.low, grid.domain.low), min(box.high, grid.domain.high)};
    for (int i = 0; i < 8 && !within.empty(); ++i) corners.push_back(within.corner(i).as<double>());
  }
  return corners;
}

Boxd SparseGrid::bounds() const {
  return cells_.empty() ? Boxd{} : Boxd{layout_.domain.low.as<double>(), layout_.domain.high.as<double>()};
}

}  // namespace sundog
