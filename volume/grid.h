// The sparse grid as kernels read it.
//
// Voxel values sit at integer coordinates and are interpolated trilinearly. Space is cut into cells: a dense root
// table, then up to three levels of 8^3 tables, down to bricks that span 8^3 voxel cells. A brick stores all 9^3
// corners of those, so a lookup never leaves it and its range bounds the interpolated value.
#pragma once

#include "core/box.h"

namespace sundog {

constexpr int brick_shift = 3, brick_side = 1 << brick_shift;
constexpr int brick_corners = brick_side + 1, brick_values = brick_corners * brick_corners * brick_corners;

struct alignas(16) GridCell {
  enum class Kind : uint8_t { Uniform, Brick, Table };

  float low = 0, high = 0;  ///< The range of values in the cell.
  uint32_t link = 0;        ///< A brick's number, or the first of a table's 512 cells.
  Kind kind = Kind::Uniform;
  /// The cell is an aligned cube with sides of 2^shift voxels. Equal uniform neighbours claim one larger cube.
  uint16_t shift = brick_shift;
};
static_assert(sizeof(GridCell) == 16);

SUNDOG_HD void check_within(Vec3i at, Vec3i low, Vec3i end) {
  const Vec3i excess = max(low - at, at - end + splat(1));
  check(max_component(excess) <= 0, Check::Cell, static_cast<uint32_t>(at[largest_axis(excess)]));
}

struct GridView {
  Span<const GridCell> cells;   ///< The root table first, x fastest.
  Span<const uint16_t> values;  ///< Brick after brick, x fastest; 0 is the cell's low and 65535 its high.
  Vec3i root_size{};
  int root_shift = brick_shift;
  Vec3i low{},
      high{};  ///< Values are the background outside this half-open range of voxel cells, which is not negative.
  Box domain;  ///< Where rays meet the grid: that range, or within it the outer faces of a scan's voxels.
  float background = 0;
  /// Bricks store only so many layers of corners along z: fewer than all if the grid is a flat scan's.
  int brick_layers = brick_corners;
  uint32_t brick_stride = brick_values;

  SUNDOG_HD bool contains(Vec3i voxel) const {
    return min_component(voxel - low) >= 0 && min_component(high - voxel) > 0;
  }

  /// The uniform cell or brick around a voxel cell that contains() accepts.
  SUNDOG_HD GridCell cell_at(Vec3i voxel) const {
    return cell_at(voxel, [](const GridCell& /*table*/) { return false; });
  }

  /// The same, or the largest table around the voxel for which can_skip(table) holds.
  template <class CanSkip>
  SUNDOG_HD GridCell cell_at(Vec3i voxel, const CanSkip& can_skip) const {
    check_within(voxel, low, high);
    int shift = root_shift;
    const int root = ((voxel.z >> shift) * root_size.y + (voxel.y >> shift)) * root_size.x + (voxel.x >> shift);
    GridCell cell = load_constant(cells[static_cast<uint32_t>(root)]);
    while (cell.kind == GridCell::Kind::Table && !can_skip(cell)) {
      shift -= brick_shift;
      const int child = (voxel.z >> shift & 7) << 6 | (voxel.y >> shift & 7) << 3 | (voxel.x >> shift & 7);
      cell = load_constant(cells[cell.link + static_cast<uint32_t>(child)]);
    }
    return cell;
  }

  /// The value at a corner, from 0 to 8 along each axis, of a brick.
  SUNDOG_HD float corner_value(const GridCell& brick, Vec3i corner) const {
    check_within(corner, {}, splat(brick_corners));
    const auto offset =
        static_cast<uint32_t>((min(corner.z, brick_layers - 1) * brick_corners + corner.y) * brick_corners + corner.x);
    const auto code = static_cast<float>(values[size_t{brick.link} * brick_stride + offset]);
    return madd(code, (brick.high - brick.low) * (1.0f / 65535), brick.low);
  }
};

SUNDOG_HD Vec3i floor_to_int(Vec3 p) { return Vec3{floorf(p.x), floorf(p.y), floorf(p.z)}.as<int32_t>(); }

/// The lowest corner of the aligned cube with sides of 2^shift around a voxel.
SUNDOG_HD Vec3i cube_corner(Vec3i voxel, int shift) {
  const int mask = -(1 << shift);
  return {voxel.x & mask, voxel.y & mask, voxel.z & mask};
}

/// The eight corners of one voxel cell, x fastest.
struct VoxelCorners {
  float values[8];

  SUNDOG_HD GridCell range() const {
    GridCell cell{values[0], values[0]};
    SUNDOG_UNROLL
    for (const float value : values) cell = {min(cell.low, value), max(cell.high, value)};
    return cell;
  }

  SUNDOG_HD float interpolate(Vec3 f) const {
    return mix(mix(mix(values[0], values[1], f.x), mix(values[2], values[3], f.x), f.y),
               mix(mix(values[4], values[5], f.x), mix(values[6], values[7], f.x), f.y), f.z);
  }
};

SUNDOG_HD VoxelCorners voxel_corners(const GridView& grid, const GridCell& brick, Vec3i voxel) {
  const Vec3i first = voxel - cube_corner(voxel, brick_shift);
  VoxelCorners corners{};
  SUNDOG_UNROLL
  for (int i = 0; i < 8; ++i) corners.values[i] = grid.corner_value(brick, first + Vec3i{i & 1, i >> 1 & 1, i >> 2});
  return corners;
}

/// 2^16 plus the code, put together in the mantissa because converting is slow on a GPU.
SUNDOG_HD float code_value(uint16_t code) { return bits_float(0x47800000 + 128U * code); }

/// The trilinear value in a brick, at a point whose coordinates run from 0 to 1 across it and are clamped to that.
SUNDOG_HD float brick_value(const GridView& grid, const GridCell& brick, Vec3 point) {
  constexpr uint32_t row = brick_corners, layer = row * row;
  const WholeAndFraction x = split_in_eighths(point.x), y = split_in_eighths(point.y), z = split_in_eighths(point.z);
  check_within(Vector3<uint32_t>{x.whole, y.whole, z.whole}.as<int32_t>(), {}, splat(brick_side));
  check(size_t{brick.link} * grid.brick_stride + brick_values <= grid.values.size, Check::Index, brick.link);
  const uint16_t* const values = grid.values.data + size_t{brick.link} * grid.brick_stride;
  const uint16_t* const first = values + (z.whole * layer + y.whole * row + x.whole);
  VoxelCorners codes{};
  SUNDOG_UNROLL
  for (uint32_t i = 0; i < 8; ++i) codes.values[i] = code_value(first[(i >> 2) * layer + (i >> 1 & 1) * row + (i & 1)]);
  const float code = codes.interpolate({x.fraction, y.fraction, z.fraction}) - code_value(0);
  return madd(code, (brick.high - brick.low) * (1.0f / 65535), brick.low);
}

/// The trilinear value at any point.
SUNDOG_HD float grid_value(const GridView& grid, Vec3 point) {
  if (!is_finite(point) || max_component(abs(point)) > 0x1p30f) return grid.background;
  const Vec3i voxel = floor_to_int(point);
  if (!grid.contains(voxel)) return grid.background;
  const GridCell cell = grid.cell_at(voxel);
  if (cell.kind == GridCell::Kind::Uniform) return cell.high;
  return brick_value(grid, cell, (point - cube_corner(voxel, brick_shift).as<float>()) * (1.0f / brick_side));
}

}  // namespace sundog
