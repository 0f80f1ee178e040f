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

VoxelSet::CroppedBlock::CroppedBlock(const Block& whole, Vec3i kept) : size(kept), values(offset({0, 0, kept.z})) {
  for (int z = 0; z < size.z; ++z) {
    for (int y = 0; y < size.y; ++y)
      std::copy_n(&whole[VoxelSet::offset({0, y, z})], size.x, &values[offset({0, y, z})]);
  }
}

void VoxelSet::copy_row(Cube cube, int y, int z, float* values) const {
  std::fill_n(values, 8, cube.is_uniform() ? cube.value : background_);
  if (cube.is_uniform()) return;
  const CroppedBlock& block = blocks_[cube.link];
  if (y < block.size.y && z < block.size.z) std::copy_n(&block.values[block.offset({0, y, z})], block.size.x, values);
}

VoxelSet::Block VoxelSet::block(Cube cube) const {
  Block whole{};
  for (int row = 0; row < 64; ++row) copy_row(cube, row & 7, row >> 3, &whole[offset({0, row & 7, row >> 3})]);
  return whole;
}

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
  const Vec3i last{highest_bit(along_x), highest_bit(along_y), highest_bit(along_z)};
  record(corner + Vec3i{std::countr_zero(along_x), std::countr_zero(along_y), std::countr_zero(along_z)}, corner + last,
         std::reduce(counts.begin(), counts.end()), std::reduce(sums.begin(), sums.end()));
  make_cube(corner, 3) = {static_cast<uint32_t>(blocks_.size()), 0};
  blocks_.emplace_back(values, last + splat(1));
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
    blocks_.emplace_back(block(cube), splat(cube.value == background_ ? 0 : 8));
    cube = {static_cast<uint32_t>(blocks_.size() - 1), 0};
  }
  const Vec3i within = child_position(at, 0);
  CroppedBlock& stored = blocks_[cube.link];
  if (min_component(stored.size - within) <= 0) stored = {block(cube), max(stored.size, within + splat(1))};
  stored.values[stored.offset(within)] = value;
}

void VoxelSet::repeat_border(Vec3i size, std::optional<int> open_axis) {
  const Vec3i border = splat(1) - (open_axis ? unit_vector(*open_axis).as<int>() : Vec3i{}), end = size + border;
  for (int z = -border.z; z < end.z; ++z) {
    for (int y = -border.y; y < end.y; ++y) {
      const bool is_outer_row = z < 0 || z == size.z || y < 0 || y == size.y;
      for (int x = -border.x; x < end.x && (is_outer_row || border.x > 0); x += is_outer_row ? 1 : size.x + 1)
        set_voxel({x, y, z}, voxel_at(min(max(Vec3i{x, y, z}, splat(0)), size - splat(1))));
    }
  }
  record(-border, end - splat(1), 0, 0);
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
