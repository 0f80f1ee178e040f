// Where in a grid a fire glows, or a surface lies.
#include "scene/flat/flat_media.h"

namespace sundog {
namespace {

/// Over a sample of the voxels, but never far below the peak, so that whatever glows can be found.
double mean_brightness(const GridView& grid, const GridCell& cell, const TransferView& brightness) {
  const double peak = brightness.peak(cell.low, cell.high);
  if (cell.kind == GridCell::Kind::Uniform) return peak;
  double total = 0;
  for (int i = 0; i < 64; ++i)
    total += brightness.opacity(grid.corner_value(cell, Vec3i{i & 3, i >> 2 & 3, i >> 4} * 2 + splat(1)));
  return max(total / 64, peak / 64);
}

/// Around the voxel cells of a brick that have corners on both sides of the level.
Box3<int> crossed_cells(const GridView& grid, const GridCell& brick, float level) {
  Box3<int> box{splat(brick_side), splat(-1)};
  for (int i = 0; i < 512; ++i) {
    const GridCell range = voxel_corners(grid, brick, VoxelSet::position(i)).range();
    if (range.low <= level && range.high >= level) box.grow(VoxelSet::position(i));
  }
  return box;
}

}  // namespace

FlatMedia::FireCells find_fire_cells(const SparseGrid& glow, const TransferView& brightness) {
  FlatMedia::FireCells fire;
  std::vector<double> weights;
  Vec3d moment{};
  double second_moment = 0;
  const GridView view = glow.host_view();
  const auto is_dark = [&](const GridCell& cell) { return brightness.peak(cell.low, cell.high) == 0; };
  glow.for_each_cell(is_dark, [&](Vec3i corner, int side, const GridCell& cell) {
    const double weight = mean_brightness(view, cell, brightness) * std::pow(side, 3);
    const Vec3d center = corner.as<double>() + splat(side / 2.0);
    fire.cells.push_back({corner.as<float>(), static_cast<float>(side)});
    weights.push_back(weight);
    fire.glow += weight;
    moment += center * weight;
    second_moment += (dot(center, center) + side * side / 4.0) * weight;
  });
  if (fire.cells.empty()) return fire;
  fire.cdf = make_cdf(weights);
  fire.radius = std::sqrt(max(second_moment / fire.glow - dot(moment, moment) / square(fire.glow), 1.0));
  return fire;
}

// The spline in a voxel cell is a weighted mean of the corners of that cell and its 26 neighbours. It can cross the
// level only if one of those cells does.
std::shared_ptr<const SparseGrid> mark_bricks_near_surface(const SparseGrid& grid, float level) {
  const GridView view = grid.host_view();
  VoxelSet marks;
  const auto is_far = [level](const GridCell& cell) {
    return cell.low > level || cell.high < level || cell.low == cell.high;
  };
  grid.for_each_cell(is_far, [&](Vec3i corner, int /*side*/, const GridCell& brick) {
    const Box3<int> cells = crossed_cells(view, brick, level);
    if (cells.empty()) return;
    for (int i = 0; i < 27; ++i) {
      const Vec3i offset = (Vec3i{i % 3, i / 3 % 3, i / 9} - splat(1)) * brick_side;
      const bool touches =
          min_component(min(cells.high + splat(1) - offset, offset + splat(brick_side) - cells.low)) >= 0;
      if (touches && marks.voxel_at(corner + offset) == 0) marks.add_tile(corner + offset, brick_side, 1);
    }
  });
  return std::make_shared<SparseGrid>(marks, grid.grid_to_world(), "an isosurface");
}

}  // namespace sundog
