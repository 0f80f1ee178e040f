#include "volume/voxel_set.h"

#include <algorithm>
#include <numeric>

#include "core/parallel.h"

namespace sundog {
namespace {

std::array<int, 3> top_key(Vec3i corner) {
  return {corner.x >> VoxelSet::top_shift, corner.y >> VoxelSet::top_shift, corner.z >> VoxelSet::top_shift};
}

Vec3i child_position(Vec3i corner, int shift) {
  return {corner.x >> shift & 7, corner.y >> shift & 7, corner.z >> shift & 7};
}

}  // namespace

VoxelSet::CroppedBlock::CroppedBlock(const Block& whole, Vec3i kept, bool may_pack) : size(kept), base(whole[0]) {
  const auto crop = [this](const auto& from, auto& to) {
    to.resize(offset({0, 0, size.z}));
    for (int z = 0; z < size.z; ++z) {
      for (int y = 0; y < size.y; ++y) std::copy_n(&from[VoxelSet::offset({0, y, z})], size.x, &to[offset({0, y, z})]);
    }
  };
  if (!may_pack || base != std::floor(base)) {
    crop(whole, values);
    return;
  }
  base = std::ranges::min(whole);
  std::array<uint16_t, 512> packed;
  int lost = 0;
  for (size_t i = 0; i < packed.size(); ++i) {
    packed[i] = static_cast<uint16_t>(whole[i] - base < 65535 ? whole[i] - base : 65535);
    lost += base + static_cast<float>(packed[i]) != whole[i] ? 1 : 0;
  }
  lost == 0 ? crop(packed, steps) : crop(whole, values);
}

void VoxelSet::copy_row(Cube cube, int y, int z, float* values) const {
  std::fill_n(values, 8, cube.is_uniform() ? cube.value : background_);
  if (cube.is_uniform()) return;
  const CroppedBlock& block = blocks_[cube.link];
  if (y >= block.size.y || z >= block.size.z) return;
  const size_t first = block.offset({0, y, z});
  for (int x = 0; x < block.size.x; ++x) values[x] = block[first + x];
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

VoxelSet::MeasuredBlock VoxelSet::measure(const Block& values) const {
  if (std::ranges::all_of(values, [&](float value) { return value == values[0]; })) return {{values, {}, false}};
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
  return {{values, last + splat(1), true},
          {std::countr_zero(along_x), std::countr_zero(along_y), std::countr_zero(along_z)},
          static_cast<double>(std::reduce(counts.begin(), counts.end())),
          std::reduce(sums.begin(), sums.end())};
}

void VoxelSet::insert(Vec3i corner, MeasuredBlock measured) {
  if (measured.block.size.x == 0) {
    add_tile(corner, 8, measured.block.base);
    return;
  }
  record(corner + measured.first, corner + measured.block.size - splat(1), measured.count, measured.total);
  make_cube(corner, 3) = {static_cast<uint32_t>(blocks_.size()), 0};
  blocks_.push_back(std::move(measured.block));
}

void VoxelSet::add_block(Vec3i corner, const Block& values) { insert(corner, measure(values)); }

void VoxelSet::add_slab(const float* slab, Vec3i size, int z, size_t step) {
  constexpr size_t batch = 1 << 13;
  const size_t row = step * size.x, slice = row * size.y, across = (size.x + 7) / 8,
               count = across * ((size.y + 7) / 8);
  const auto corner_of = [&](size_t i) {
    return Vec3i{static_cast<int>(i % across * 8), static_cast<int>(i / across * 8), z};
  };
  for (size_t first = 0; first < count; first += batch) {
    std::vector<MeasuredBlock> measured(std::min(batch, count - first));
    const auto gather = [&](size_t index) {
      const Vec3i corner = corner_of(first + index), extent = min(splat(8), size - corner);
      Block block{};
      for (int k = 0; k < extent.z; ++k) {
        for (int j = 0; j < extent.y; ++j) {
          const float* const from = slab + k * slice + (corner.y + j) * row + corner.x * step;
          for (int i = 0; i < extent.x; ++i) block[offset({i, j, k})] = from[i * step];
        }
      }
      measured[index] = measure(block);
    };
    parallel_for(measured.size(), gather, 64);
    for (size_t i = 0; i < measured.size(); ++i) insert(corner_of(first + i), std::move(measured[i]));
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
    blocks_.emplace_back(block(cube), splat(cube.value == background_ ? 0 : 8), false);
    cube = {static_cast<uint32_t>(blocks_.size() - 1), 0};
  }
  const Vec3i within = child_position(at, 0);
  CroppedBlock& stored = blocks_[cube.link];
  if (min_component(stored.size - within) <= 0 || !stored.steps.empty())
    stored = {block(cube), max(stored.size, within + splat(1)), false};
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
