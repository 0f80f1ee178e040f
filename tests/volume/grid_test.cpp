#include <algorithm>

#include "tests/support/files.h"
#include "tests/volume/test_grid.h"
#include "volume/tracker.h"

namespace sundog {
namespace {

struct Stretch {
  double begin, end;
  float bound;
};

/// The walk's cells, by distance along the ray. Each step is checked against the limit that the bounds imply.
std::vector<Stretch> walk_cells(const GridView& grid, const Ray& ray) {
  std::vector<Stretch> stretches;
  GridWalk walk;
  for (bool inside = walk.begin(grid, ray); inside;) {
    if (!grid.contains(walk.voxel()) || std::ssize(stretches) > sum(grid.high - grid.low)) {
      ADD_FAILURE() << "the walk left the grid or stalled at " << walk.voxel();
      break;
    }
    const GridCell cell = grid.cell_at(walk.voxel());
    const double start = walk.ray_distance(0);
    stretches.push_back({start + walk.t(), start + walk.exit(cell.shift), cell.high});
    inside = walk.step(grid, cell.shift);
  }
  return stretches;
}

/// The same from every brick face that the ray crosses, in double.
std::vector<Stretch> dense_cells(const GridView& grid, const Ray& ray) {
  const Vec3d origin = ray.origin.as<double>(), direction = ray.direction.as<double>();
  std::vector<double> crossings{0};
  for (int axis = 0; axis < 3; ++axis) {
    for (int plane = grid.low[axis]; direction[axis] != 0 && plane <= grid.high[axis]; ++plane) {
      const double t = (plane - origin[axis]) / direction[axis];
      if (t > 0 && (plane % brick_side == 0 || plane == grid.low[axis] || plane == grid.high[axis]))
        crossings.push_back(t);
    }
  }
  std::ranges::sort(crossings);
  std::vector<Stretch> stretches;
  for (size_t i = 1; i < crossings.size(); ++i) {
    Vec3d point = origin + direction * ((crossings[i - 1] + crossings[i]) / 2);
    // A ray that lies in a face belongs to the side that the sign of its zero points to.
    for (int axis = 0; axis < 3; ++axis)
      point.set(axis, std::floor(point[axis] + (direction[axis] == 0 ? std::copysign(1e-9, direction[axis]) : 0)));
    if (max_component(abs(point)) < 1e9 && grid.contains(point.as<int>()))
      stretches.push_back({crossings[i - 1], crossings[i], grid.cell_at(point.as<int>()).high});
  }
  return stretches;
}

/// The length of ray along which the two lists give different bounds.
double disagreement(const std::vector<Stretch>& ours, const std::vector<Stretch>& truth) {
  double total = 0;
  for (const auto* list : {&ours, &truth}) {
    for (const Stretch& stretch : *list) total += stretch.bound > 0 ? stretch.end - stretch.begin : 0;
  }
  for (const Stretch& a : ours) {
    for (const Stretch& b : truth)
      total -= a.bound > 0 && a.bound == b.bound ? 2 * max(min(a.end, b.end) - max(a.begin, b.begin), 0.0) : 0;
  }
  return total;
}

/// 512^3, with scattered bricks and tiles, and something on every face, edge and corner.
VoxelSet scattered_voxels() {
  Random random;
  VoxelSet voxels;
  for (int index = 0; index < 64 * 64 * 64; ++index) {
    const Vec3i brick{index & 63, index >> 6 & 63, index >> 12};
    const bool on_face = min_component(brick) == 0 || max_component(brick) == 63;
    if (brick.x / 16 == 1 && brick.y / 16 == 2 && brick.z / 16 == 1) continue;
    if (random.below(on_face ? 12 : 400) == 0 || (brick.x % 63 == 0 && brick.y % 63 == 0 && brick.z % 63 == 0)) {
      voxels.add_tile(brick * 8, 8, static_cast<float>(1 + random.below(3)));
    }
  }
  voxels.add_tile({128, 256, 128}, 128, 5);
  return voxels;
}

void expect_dense_walk(const TestGrid& grid, Vec3 index_origin, Vec3 direction) {
  const Ray ray{.origin = grid.local(index_origin), .direction = direction};
  const std::vector<Stretch> truth = dense_cells(grid.view, ray);
  // Each crossing may be off by the rounding of a coordinate, over the ray's slope to that face.
  float slope = 1;
  for (int axis = 0; axis < 3; ++axis) slope = direction[axis] == 0 ? slope : min(slope, std::abs(direction[axis]));
  const double tolerance = 0x1p-19 * (length(ray.origin) + 600) * (30 + 1 / max(slope, 1e-3f));
  ASSERT_LT(disagreement(walk_cells(grid.view, ray), truth), tolerance) << index_origin << " along " << direction;
}

TEST(GridWalk, MatchesADenseWalkOnOrbits) {
  const TestGrid grid(scattered_voxels());
  ASSERT_GT(grid.view.root_shift, brick_shift);
  Random random;
  for (const float distance : {0.0f, 600.0f, 2000.0f, 10000.0f}) {
    for (int i = 0; i < 1500; ++i) {
      const Vec3 direction = random.direction();
      expect_dense_walk(grid, splat(256.0f) + random.in_cube(270) - direction * distance, direction);
    }
  }
}

TEST(GridWalk, MatchesADenseWalkAlongFacesEdgesAndDiagonals) {
  const TestGrid grid(scattered_voxels());
  expect_dense_walk(grid, {100, 100, 512.01f}, {1, 0, -0.01f});
  expect_dense_walk(grid, {100.5f, 100.5f, 40000}, {0.00001f, 0.00002f, -1});
  constexpr float places[] = {-64, -1, 0, 8, 256, 504, 512}, components[] = {-1, -0.0f, 0.0f, 1};
  for (int place = 0; place < 7 * 7 * 7; ++place) {
    for (int way = 0; way < 64; ++way) {
      const Vec3 direction{components[way & 3], components[way >> 2 & 3], components[way >> 4]};
      if (!(direction == Vec3{}))
        expect_dense_walk(grid, {places[place % 7], places[place / 7 % 7], places[place / 49]}, direction);
    }
  }
}

TEST(GridWalk, RejectsUnusableRaysAndEmptyGrids) {
  const TestGrid grid(scattered_voxels());
  const Vec3 inside = grid.local(splat(100.0f));
  EXPECT_THAT(walk_cells(grid.view, {.origin = inside, .direction = {}}), testing::IsEmpty());
  EXPECT_THAT(walk_cells(grid.view, {.origin = inside, .direction = {NAN, 0, 1}}), testing::IsEmpty());
  EXPECT_THAT(walk_cells(grid.view, {.origin = splat(infinity), .direction = splat(-1.0f)}), testing::IsEmpty());
  EXPECT_THAT(walk_cells(TestGrid({}).view, {.direction = {1, 0, 0}}), testing::IsEmpty());
}

TEST(SparseGrid, InterpolatesItsVoxelsAndBoundsThem) {
  const auto voxel = [](Vec3i at) {
    return max_component(abs(at)) < 14 && (at.x + 20) % 9 != 0 ? to_unit(hash(0U, at.as<float>())) : 0;
  };
  const TestGrid grid(voxels_from(16, voxel));
  Random random;
  for (int i = 0; i < 20'000; ++i) {
    const Vec3 point = random.in_cube(17);
    const Vec3i cell = floor_to_int(point);
    double expected = 0;
    for (int corner = 0; corner < 8; ++corner) {
      const Vec3i at = cell + Vec3i{corner & 1, corner >> 1 & 1, corner >> 2};
      const Vec3 weights = splat(1.0f) - abs(point - at.as<float>());
      expected += weights.x * weights.y * weights.z * voxel(at);
    }
    ASSERT_NEAR(grid_value(grid.view, grid.local(point)), expected, 2e-5) << point;
    if (expected > 0) {
      ASSERT_GE(grid.view.cell_at(cell - grid.grid.origin()).high, expected);
    }
  }
}

TEST(SparseGrid, MemoryFollowsWhatIsOccupied) {
  VoxelSet voxels;
  voxels.add_tile({-50'000, -50'000, -50'000}, 8, 1);
  voxels.add_tile({50'048, 50'048, 50'048}, 128, 2);
  const TestGrid grid(voxels);
  EXPECT_LT(grid.memory.bytes(), 2'000'000U);
  EXPECT_EQ(grid_value(grid.view, grid.local(splat(-49'996.0f))), 1);
  EXPECT_NEAR(grid_value(grid.view, grid.local({50'047.5f, 50'100, 50'100})), 1, 1e-4);
  voxels.add_tile({1 << 21, 0, 0}, 8, 1);
  EXPECT_THAT(error_of([&] { TestGrid{voxels}; }), mentions("test", "spans more"));
}

}  // namespace
}  // namespace sundog
