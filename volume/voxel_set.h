// Sparse voxels as importers and generators deliver them, before they become a grid.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "core/box.h"

namespace sundog {

/// Index coordinates lie within this of zero.
constexpr int max_voxel_index = 1 << 30;

/// The background wherever nothing was added. Nothing may be added twice in one place.
class VoxelSet {
 public:
  /// The largest cubes that the set and the grid hold have sides of 2^top_shift.
  static constexpr int top_shift = 12;

  /// 8^3 values, x fastest.
  using Block = std::array<float, 512>;

  /// An aligned cube with a side of 8, 64, 512 or 4096: one value, or a link to a block or to 512 smaller cubes.
  struct Cube {
    uint32_t link = no_index;
    float value = 0;

    bool is_uniform() const { return link == no_index; }
  };

  VoxelSet() = default;
  explicit VoxelSet(float background) : background_(background) {}

  /// `corner` is a multiple of 8.
  void add_block(Vec3i corner, const Block& values);
  /// Up to eight slices of a dense box of that size, from slice `z` on, which is a multiple of 8. Values are `step`
  /// apart.
  void add_slab(const float* slab, Vec3i size, int z, size_t step = 1);
  /// `side` is a power of two from 8 to 4096, and `corner` a multiple of it.
  void add_tile(Vec3i corner, int side, float value);
  /// Repeats the faces of the box from 0 to size - 1 just outside it, so that interpolation does not fade there, and
  /// makes that the bounds. The copies are not counted as voxels. The two faces across `open_axis` get none.
  void repeat_border(Vec3i size, std::optional<int> open_axis = std::nullopt);

  /// Frees the block with that link. Its voxels then read as the background, and the counts stay as they were.
  void discard_block(uint32_t link) { blocks_[link] = {}; }

  Cube cube_at(Vec3i corner, int shift) const;
  /// `at` runs from 0 to 7 along each axis.
  Cube child(Cube cube, Vec3i at) const { return cube.is_uniform() ? cube : tables_[cube.link][offset(at)]; }
  float voxel(Cube cube, Vec3i at) const {
    if (cube.is_uniform()) return cube.value;
    const CroppedBlock& block = blocks_[cube.link];
    return min_component(block.size - at) > 0 ? block[block.offset(at)] : background_;
  }
  /// The eight along x.
  void copy_row(Cube cube, int y, int z, float* values) const;
  float voxel_at(Vec3i at) const { return voxel(cube_at(at, 3), {at.x & 7, at.y & 7, at.z & 7}); }
  Block block(Cube cube) const;

  /// Calls visit(corner, side, cube) for each block, and for each uniform cube that is not the background.
  void for_each_cube(const std::function<void(Vec3i, int, Cube)>& visit) const;

  float background() const { return background_; }
  /// Of the voxels that are not the background, inclusive. Meaningless while there are none.
  Vec3i low() const { return low_; }
  Vec3i high() const { return high_; }
  /// The number and the sum of those voxels.
  double nonzero_count() const { return nonzero_count_; }
  double total() const { return total_; }
  size_t block_count() const { return blocks_.size(); }

  static size_t offset(Vec3i at) { return static_cast<size_t>(at.z << 6 | at.y << 3 | at.x); }
  static Vec3i position(int offset) { return {offset & 7, offset >> 3 & 7, offset >> 6}; }

 private:
  /// Without the background at its far sides, which is most of each block of a flat scan.
  struct CroppedBlock {
    CroppedBlock() = default;
    CroppedBlock(const Block& whole, Vec3i kept, bool may_pack);
    size_t offset(Vec3i at) const { return static_cast<uint32_t>((at.z * size.y + at.y) * size.x + at.x); }
    float operator[](size_t index) const {
      return steps.empty() ? values[index] : base + static_cast<float>(steps[index]);
    }

    Vec3i size{};
    float base = 0;
    std::vector<float> values;
    std::vector<uint16_t>
        steps;  ///< Above the base. They take the values' place if that loses nothing, as in most scans.
  };
  /// The work of adding a block that any thread can do.
  struct MeasuredBlock {
    CroppedBlock block;  ///< Of no size if all its values are its base.
    Vec3i first{};
    double count = 0, total = 0;
  };

  MeasuredBlock measure(const Block& values) const;
  void insert(Vec3i corner, MeasuredBlock measured);
  Cube& make_cube(Vec3i corner, int shift);
  void set_voxel(Vec3i at, float value);
  void record(Vec3i low, Vec3i high, double count, double total);
  void visit_cube(Vec3i corner, int side, Cube cube, const std::function<void(Vec3i, int, Cube)>& visit) const;

  std::map<std::array<int, 3>, Cube> tops_;
  std::deque<std::array<Cube, 512>> tables_;
  std::deque<CroppedBlock> blocks_;
  Vec3i low_ = splat(max_voxel_index), high_ = splat(-max_voxel_index);
  double nonzero_count_ = 0, total_ = 0;
  float background_ = 0;
};

/// The same places, with change(value) in each and as the background.
template <class Change>
VoxelSet changed(const VoxelSet& voxels, Change change) {
  VoxelSet result(change(voxels.background()));
  voxels.for_each_cube([&](Vec3i corner, int side, VoxelSet::Cube cube) {
    if (cube.is_uniform()) {
      result.add_tile(corner, side, change(cube.value));
      return;
    }
    VoxelSet::Block block = voxels.block(cube);
    for (float& value : block) value = change(value);
    result.add_block(corner, block);
  });
  return result;
}

}  // namespace sundog
