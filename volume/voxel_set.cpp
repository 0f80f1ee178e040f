#include "volume/voxel_set.h"

#include <algorithm>
#include <numeric>

namespace sundog {
namespace {

std::array<int, 3> top_key(Vec3i corner) {
  return {corner.x >> VoxelSet::top_shift, corner.y >> VoxelSet::top_shift, corner.z >> VoxelSet::top_shift};
}

Vec3i child_position(Vec3i corner, int shift) {
  return {corner.x >> shift & 7, corner.y >> shift & 7, corner.z >> shift & 7};
}

}  // namespace

void VoxelSet::record(Vec3i low, Vec3i high, double count, double total) {
  low_ = min(low_, low);
  high_ = max(high_, high);
  nonzero_count_ += count;
  total_ += total;
}

VoxelSet::Cube& VoxelSet::make_cube(Vec3i corner, int shift) {
  Cube* cube = &tops_.try_emplace(top_key(corner), Cube{no_index, background_}).first->second;
  for (int level = top_shift - 3; level >= shift; level -= 3) {
    if (cube->is_uniform()) {
      tables_.emplace_back().fill(*cube);
      cube->link = static_cast<uint32_t>(tables_.size() - 1);
    }
    cube = &tables_[cube->link][offset(child_position(corner, level))];
  }
  return *cube;
}

void VoxelSet::add_block(Vec3i corner, const Block& values) {
  if (std::ranges::all_of(values, [&](float value) { return value == values[0]; })) {
    add_tile(corner, 8, values[0]);
    return;
  }
  // A count and a sum for each place in a slice, so that the compiler can use vectors without reordering additions.
  std::array<int, 64> counts{};
  std::array<double, 64> sums{};
  uint32_t along_x = 0, along_y = 0, along_z = 0;  // a bit for each occupied plane
  for (int z = 0; z < 8; ++z) {
    int in_slice = 0;
    for (int i = 0; i < 64; ++i) {
      const float value = values[z * 64 + i];
      const int is_occupied = value != background_ ? 1 : 0;
      sums[i] += value * static_cast<float>(is_occupied);
      counts[i] += is_occupied;
      in_slice |= is_occupied;
    }
    along_z |= static_cast<uint32_t>(in_slice) << z;
  }
  for (int i = 0; i < 64; ++i) {
    along_x |= counts[i] > 0 ? 1U << (i & 7) : 0;
    along_y |= counts[i] > 0 ? 1U << (i >> 3) : 0;
  }
  record(corner + Vec3i{std::countr_zero(along_x), std::countr_zero(along_y), std::countr_zero(along_z)},
         corner + Vec3i{highest_bit(along_x), highest_bit(along_y), highest_bit(along_z)},
         std::reduce(counts.begin(), counts.end()), std::reduce(sums.begin(), sums.end()));
  make_cube(corner, 3) = {static_cast<uint32_t>(blocks_.size()), 0};
  blocks_.push_back(values);
}

void VoxelSet::add_slab(const float* slab, Vec3i size, int z, size_t step) {
  const size_t row = step * size.x, slice = row * size.y;
  for (int y = 0; y < size.y; y += 8) {
    for (int x = 0; x < size.x; x += 8) {
      const Vec3i extent = min(splat(8), size - Vec3i{x, y, z});
      Block block{};
      for (int k = 0; k < extent.z; ++k) {
        for (int j = 0; j < extent.y; ++j) {
          const float* const from = slab + k * slice + (y + j) * row + x * step;
          for (int i = 0; i < extent.x; ++i) block[offset({i, j, k})] = from[i * step];
        }
      }
      add_block({x, y, z}, block);
    }
  }
}

void VoxelSet::add_tile(Vec3i corner, int side, float value) {
  if (value == background_) return;
  record(corner, corner + splat(side - 1), std::pow(side, 3), std::pow(side, 3) * value);
  const int shift = highest_bit(static_cast<uint32_t>(side)) / 3 * 3, step = 1 << shift;
  for (int z = 0; z < side; z += step) {
    for (int y = 0; y < side; y += step) {
      for (int x = 0; x < side; x += step) make_cube(corner + Vec3i{x, y, z}, shift) = {no_index, value};
    }
  }
}

void VoxelSet::set_voxel(Vec3i at, float value) {
  if (voxel_at(at) == value) return;
  Cube& cube = make_cube(at, 3);
  if (cube.is_uniform()) {
    blocks_.emplace_back().fill(cube.value);
    cube = {static_cast<uint32_t>(blocks_.size() - 1), 0};
  }
  blocks_[cube.link][offset(child_position(at, 0))] = value;
}

void VoxelSet::repeat_border(Vec3i size) {
  for (int z = -1; z <= size.z; ++z) {
    for (int y = -1; y <= size.y; ++y) {
      const bool is_outer_row = z < 0 || z == size.z || y < 0 || y == size.y;
      for (int x = -1; x <= size.x; x += is_outer_row ? 1 : size.x + 1)
        set_voxel({x, y, z}, voxel_at(min(max(Vec3i{x, y, z}, splat(0)), size - splat(1))));
    }
  }
  record(splat(-1), size, 0, 0);
}

void VoxelSet::visit_cube(Vec3i corner, int side, Cube cube, const std::function<void(Vec3i, int, Cube)>& visit) const {
  if (cube.is_uniform() && cube.value == background_) return;
  if (cube.is_uniform() || side == 8) {
    visit(corner, side, cube);
    return;
  }
  for (int i = 0; i < 512; ++i) visit_cube(corner + position(i) * (side / 8), side / 8, tables_[cube.link][i], visit);
}

void VoxelSet::for_each_cube(const std::function<void(Vec3i, int, Cube)>& visit) const {
  constexpr int side = 1 << top_shift;
  for (const auto& [key, cube] : tops_) visit_cube(Vec3i{key[0], key[1], key[2]} * side, side, cube, visit);
}

VoxelSet::Cube VoxelSet::cube_at(Vec3i corner, int shift) const {
  const auto top = tops_.find(top_key(corner));
  Cube cube = top == tops_.end() ? Cube{no_index, background_} : top->second;
  for (int level = top_shift - 3; level >= shift; level -= 3) cube = child(cube, child_position(corner, level));
  return cube;
}

}  // namespace sundog
