#include "volume/grid_reader.h"

#include <algorithm>

#include "core/text.h"

namespace sundog {
namespace {

constexpr float max_density = 1e30f;

/// Higher for a likelier density grid; 0 for one that cannot be used.
int suitability(const GridInfo& grid) {
  if (!grid.is_scalar) return 0;
  const std::string name = lowercase(grid.name);
  if (name == "density") return 4;
  if (name.find("density") != std::string::npos || name.find("smoke") != std::string::npos) return 3;
  return grid.active_voxels > 0 ? 2 : 1;
}

}  // namespace

std::string list_grids(const std::vector<GridInfo>& grids) {
  std::string list;
  for (const GridInfo& grid : grids)
    list += fmt::format("{}{} ({})", list.empty() ? "" : ", ", quote(grid.name), grid.value_type);
  return list.empty() ? "no grids" : list;
}

DensitySink::DensitySink(std::string place, const GridInfo& grid, const Transform& index_to_world, double background,
                         Warnings& warnings)
    : place_(std::move(place)),
      is_level_set_(grid.is_level_set),
      index_to_world_(index_to_world),
      voxel_size_(static_cast<float>(std::cbrt(std::abs(index_to_world.determinant())))),
      warnings_(warnings) {
  if (!is_invertible(index_to_world)) fail("{}: grid {} has a singular transform", place_, quote(grid.name));
  if (is_level_set_) {
    warnings.add(place_, "grid {} is a level set; its inside is rendered as fog", quote(grid.name));
  } else if (background != 0) {
    warnings.add(place_, "grid {} has a background of {}; inactive voxels are rendered empty", quote(grid.name),
                 background);
  }
}

float DensitySink::density(float value, bool active) {
  if (is_level_set_) value = std::isnan(value) ? value : clamp(0.5f - value / voxel_size_, 0.0f, 1.0f);
  if (!is_level_set_ && !active) return 0;
  if (value >= 0 && value <= max_density) return value;
  ++repaired_;
  return 0;
}

void DensitySink::require_place(Vec3i corner, int side) const {
  if (max_component(abs(corner.as<double>())) >= max_voxel_index || !(corner / side * side == corner)) {
    fail("{}: voxels at ({}, {}, {}) are misaligned or out of range", place_, corner.x, corner.y, corner.z);
  }
}

void DensitySink::add_leaf(Vec3i corner, const std::array<float, 512>& values, const std::bitset<512>& active) {
  require_place(corner, 8);
  VoxelSet::Block block;
  for (int i = 0; i < 512; ++i) block[VoxelSet::offset({i >> 6, i >> 3 & 7, i & 7})] = density(values[i], active[i]);
  voxels_.add_block(corner, block);
}

void DensitySink::add_tile(Vec3i corner, int side, float value, bool active) {
  const float filled = density(value, active);
  if (filled == 0) return;
  require_place(corner, side);
  voxels_.add_tile(corner, side, filled);
}

std::shared_ptr<const SparseGrid> DensitySink::finish() {
  if (repaired_ > 0) warnings_.add(place_, "{} negative, NaN or infinite densities were set to 0", repaired_);
  if (voxels_.nonzero_count() == 0) warnings_.add(place_, "the density grid is empty");
  return std::make_shared<SparseGrid>(voxels_, index_to_world_, place_);
}

size_t choose_density_grid(const std::vector<GridInfo>& grids, const std::string& wanted, const Path& path,
                           Warnings& warnings) {
  const auto score = [&](const GridInfo& grid) {
    return wanted.empty() || grid.name == wanted ? suitability(grid) : 0;
  };
  const auto best = std::ranges::max_element(grids, {}, score);
  if (best == grids.end() || score(*best) == 0) {
    fail("{}: no grid of numbers {} to use as density; the file has {}", path.string(),
         wanted.empty() ? "is there" : "is called " + quote(wanted), list_grids(grids));
  }
  const auto rivals = std::ranges::count(grids, score(*best), score);
  if (rivals > 1 || (wanted.empty() && grids.size() > 1 && score(*best) < 3)) {
    warnings.add(path.string(), "using the first grid {} as density; the file has {}", quote(best->name),
                 list_grids(grids));
  }
  return static_cast<size_t>(best - grids.begin());
}

VolumeFile read_volume_file(const Path& path, const std::string& grid_name, Warnings& warnings) {
  return file_extension(path) == ".vdb" ? read_openvdb(path, grid_name, warnings)
                                        : read_nanovdb(path, grid_name, warnings);
}

}  // namespace sundog
