#include "formats/volume/node_collector.h"

#include "core/text.h"

namespace sundog {

NodeCollector::NodeCollector(std::string place, const GridInfo& info, const Transform& index_to_world,
                             GridClass grid_class, Vec3 background, Warnings& warnings)
    : place_(std::move(place)), grid_{.info = info, .index_to_world = index_to_world}, storage_{grid_class} {
  if (!is_invertible(index_to_world)) fail("{}: grid {} has a singular transform", place_, quote(info.name));
  grid_.info.active_voxels = 0;
  float usable[3]{};
  for (int channel = 0; channel < (info.is_vector ? 3 : 1); ++channel) {
    float value = background[channel];
    if (!(std::abs(value) <= max_voxel_value)) {
      constexpr double usual_half_width = 3;  // of a level set's band, in voxels
      const double width = usual_half_width * std::cbrt(std::abs(index_to_world.determinant()));
      value = info.is_level_set ? static_cast<float>(std::min<double>(width, max_voxel_value)) : 0;
      warnings.add(place_, "grid {} has a background of {}; using {}", quote(info.name), background[channel], value);
    }
    usable[channel] = value;
    if (std::abs(value) > std::abs(grid_.background)) grid_.background = value;
    grid_.channels.emplace_back(info.is_level_set ? value : 0.0f);
  }
  storage_.background = {usable[0], usable[1], usable[2]};
}

float NodeCollector::repaired(float value, uint64_t voxels) {
  if (std::abs(value) <= max_voxel_value) return value;
  grid_.repaired_values += voxels;
  if (!grid_.info.is_level_set) return 0;
  return value < 0 ? -grid_.background : grid_.background;  // infinitely far inside is still inside
}

void NodeCollector::require_place(Vec3i corner, int side) const {
  if (max_component(abs(corner.as<double>())) >= max_voxel_index || !(corner / side * side == corner))
    fail("{}: voxels at ({}, {}, {}) are misaligned or out of range", place_, corner.x, corner.y, corner.z);
}

void NodeCollector::add_leaf(const StoredLeaf& leaf, const LeafValues& values) {
  require_place(leaf.corner, 8);
  const uint64_t always_kept = grid_.info.is_level_set ? UINT64_MAX : 0;
  for (size_t channel = 0; channel < grid_.channels.size(); ++channel) {
    VoxelSet::Block block{};
    for (int x = 0; x < 8; ++x) {
      for (uint64_t kept = leaf.active.words[x] | always_kept; kept != 0; kept &= kept - 1) {
        const int i = std::countr_zero(kept);
        block[VoxelSet::offset({x, i >> 3, i & 7})] = repaired(values[channel][x * 64 + i], 1);
      }
    }
    grid_.channels[channel].add_block(leaf.corner, block);
  }
  for (const uint64_t word : leaf.active.words) grid_.info.active_voxels += std::popcount(word);
  storage_.leaves.push_back(leaf);
}

void NodeCollector::add_tile(const StoredTile& tile, Vec3 value) {
  if (!tile.is_active && !(grid_.info.is_level_set && value.x < 0)) return;
  require_place(tile.corner, tile.side);
  const uint64_t side = tile.side, voxels = side * side * side;
  for (int channel = 0; channel < std::ssize(grid_.channels); ++channel)
    grid_.channels[channel].add_tile(tile.corner, tile.side, repaired(value[channel], voxels));
  if (tile.is_active) grid_.info.active_voxels += voxels;
  storage_.tiles.push_back(tile);
}

VoxelGrid NodeCollector::finish() {
  grid_.storage = std::move(storage_);
  return std::move(grid_);
}

}  // namespace sundog
