#include "volume/voxel_set.h"

#include <algorithm>

namespace sundog {
namespace {

std::array<int, 3> top_key(Vec3i corner) {
  return {corner.x >> VoxelSet::top_shift, corner.y >> VoxelSet::top_shift, corner.z >> VoxelSet::top_shift};
}

Vec3i child_position(Vec3i corner, int shift) {
  return {corner.x >> shift & 7, corner.y >> shift & 7, corner.z >> shift & 7};
}

}  // namespace

void VoxelSet::record(Vec3i low, Vec3i high, double count, float value) {
  low_ = min(low_, low);
  high_ = max(high_, high);
  nonzero_count_ += count;
  total_ += count * value;
}

VoxelSet::Cube& VoxelSet::make_cube(Vec3i corner, int shift) {
  Cube* cube = &tops_[top_key(corner)];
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
  for (int i = 0; i < 512; ++i) {
    if (values[i] != 0) record(corner + position(i), corner + position(i), 1, values[i]);
  }
  make_cube(corner, 3) = {static_cast<uint32_t>(blocks_.size()), 0};
  blocks_.push_back(values);
}

void VoxelSet::add_tile(Vec3i corner, int side, float value) {
  if (value == 0) return;
  record(corner, corner + splat(side - 1), std::pow(side, 3), value);
  const int shift = highest_bit(static_cast<uint32_t>(side)) / 3 * 3, step = 1 << shift;
  for (int z = 0; z < side; z += step) {
    for (int y = 0; y < side; y += step) {
      for (int x = 0; x < side; x += step) make_cube(corner + Vec3i{x, y, z}, shift) = {no_index, value};
    }
  }
}

VoxelSet::Cube VoxelSet::cube_at(Vec3i corner, int shift) const {
  const auto top = tops_.find(top_key(corner));
  Cube cube = top == tops_.end() ? Cube{} : top->second;
  for (int level = top_shift - 3; level >= shift; level -= 3) cube = child(cube, child_position(corner, level));
  return cube;
}

}  // namespace sundog
