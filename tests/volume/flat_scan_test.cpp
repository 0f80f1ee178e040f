#include "tests/support/numbers.h"
#include "volume/sparse_grid.h"

namespace sundog {
namespace {

float flat_scan_value(Vec3i at) { return static_cast<float>((at.x * 7 + at.y * 13 + at.z * 29) % 64) + 1; }

TEST(FlatScans, InterpolateAsAnyScanAndStoreLittleBesideTheirSlices) {
  for (const Vec3i size : {Vec3i{731, 725, 1}, Vec3i{2, 731, 725}, Vec3i{725, 3, 731}}) {
    VoxelSet voxels;
    for (int z = 0; z < size.z; z += 8) {
      std::vector<float> slab(size_t{8} * size.x * size.y);
      for (int i = 0; i < std::ssize(slab); ++i)
        slab[i] = flat_scan_value({i % size.x, i / size.x % size.y, z + i / size.x / size.y});
      voxels.add_slab(slab.data(), size, z);
    }
    const Transform to_world = translation({5, 6, 7}) * scaling({1, 2, 3});
    const SparseGrid grid(std::move(voxels), size, to_world, "");
    const GridView view = grid.host_view();
    EXPECT_LT(view.values.size, 4.0 * size.x * size.y * size.z);
    EXPECT_EQ(std::pair(grid.range().low, grid.range().high), std::pair(1.0f, 64.0f));
    EXPECT_TRUE(is_near(grid.grid_to_world().point(grid.bounds().low), to_world.point(splat(-0.5)), 1e-9));
    EXPECT_TRUE(
        is_near(grid.grid_to_world().point(grid.bounds().high), to_world.point(size.as<double>() - splat(0.5)), 1e-9));

    Random random;
    for (int i = 0; i < 2000; ++i) {
      const Vec3 share =
          i % 4 == 0 ? Vec3i{random.below(2), random.below(2), random.below(2)}.as<float>() : abs(random.in_cube(1));
      const Vec3 at = share * size.as<float>() - splat(0.5f);
      VoxelCorners corners{};
      for (int k = 0; k < 8; ++k)
        corners.values[k] =
            flat_scan_value(min(max(floor_to_int(at) + Vec3i{k & 1, k >> 1 & 1, k >> 2}, splat(0)), size - splat(1)));
      const Vec3d in_grid = inverse(grid.grid_to_world()).point(to_world.point(at.as<double>()));
      ASSERT_NEAR(grid_value(view, in_grid.as<float>()), corners.interpolate(at - floor_to_int(at).as<float>()), 0.01)
          << size << at;
    }
  }
}

}  // namespace
}  // namespace sundog
