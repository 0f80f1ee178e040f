// Reads one grid of a volume file as plain density.
#include <algorithm>

#include "core/text.h"
#include "formats/volume/readers.h"

namespace sundog {
namespace {

/// Higher for a likelier density grid; 0 for one that cannot be used.
int suitability(const GridInfo& grid) {
  if (!grid.is_scalar) return 0;
  const std::string name = lowercase(grid.name);
  if (name == "density") return 4;
  if (name.find("density") != std::string::npos || name.find("smoke") != std::string::npos) return 3;
  return grid.active_voxels > 0 ? 2 : 1;
}

/// 1 inside and 0 outside, with a ramp one voxel wide.
VoxelSet inside_as_fog(const VoxelGrid& grid) {
  const VoxelSet& distances = grid.channels[0];
  const auto voxel_size = static_cast<float>(std::cbrt(std::abs(grid.index_to_world.determinant())));
  return changed(distances, [&](float distance) {
    return distance == distances.background() ? 0 : clamp(0.5f - distance / voxel_size, 0.0f, 1.0f);
  });
}

}  // namespace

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
  const auto choose = [&](const std::vector<GridInfo>& grids) {
    return std::vector{choose_density_grid(grids, grid_name, path, warnings)};
  };
  VolumeContents contents = read_any_format(path, choose, {}, warnings);
  VoxelGrid& grid = contents.chosen[0];
  VoxelSet& voxels = grid.channels[0];
  const std::string place = path.string(), name = quote(grid.info.name);
  if (grid.info.is_level_set) {
    warnings.add(place, "grid {} is a level set; its inside is rendered as fog", name);
    voxels = inside_as_fog(grid);
  } else if (grid.background != 0) {
    warnings.add(place, "grid {} has a background of {}; inactive voxels are rendered empty", name, grid.background);
  }
  const double signed_count = voxels.nonzero_count();
  voxels = changed(voxels, [](float value) { return std::max(value, 0.0f); });
  const double repaired = static_cast<double>(grid.repaired_values) + signed_count - voxels.nonzero_count();
  if (repaired > 0) warnings.add(place, "{:.0f} negative, NaN or infinite densities were set to 0", repaired);
  if (voxels.nonzero_count() == 0) warnings.add(place, "the density grid is empty");
  return {std::move(contents.grids), std::make_shared<SparseGrid>(voxels, grid.index_to_world, place)};
}

}  // namespace sundog
