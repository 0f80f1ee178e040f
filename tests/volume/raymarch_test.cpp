#include "volume/raymarch.h"

#include "scene/flat/flat_media.h"
#include "tests/support/numbers.h"
#include "tests/volume/test_grid.h"
#include "volume/isosurface.h"
#include "volume/medium.h"
#include "volume/statistics.h"

namespace sundog {
namespace {

const TransferFunction two_bands{
    {{0.2f, gray(1), 0}, {0.3f, gray(1), 1}, {0.4f, gray(1), 0}, {0.8f, gray(1), 0}, {0.9f, gray(1), 0.5f}}};

/// Islands of noise and a tile, far enough apart that the tree has several levels.
VoxelSet islands() {
  VoxelSet voxels = voxels_from(24, patchy_noise);
  voxels.add_tile({64, 0, 0}, 32, 0.3f);
  voxels.add_tile({-400, 320, 400}, 8, 1);
  return voxels;
}

MediumView marched_medium(const TestGrid& grid, float extinction) {
  return {{gray(extinction)}, true, grid.view, inverse(grid.grid.grid_to_world()).as<float>()};
}

Ray ray_through(Random& random, Vec3 point, float distance) {
  const Vec3 direction = random.direction();
  return {.origin = point - direction * distance, .direction = direction};
}

/// Visits every sample of the marcher's lattice, with no walk and no skipping.
template <class Visit>
void for_each_lattice_value(const MediumView& medium, const Ray& ray, MarchStep step, Visit visit) {
  const Ray local = medium.to_grid(ray);
  Passage passage{0, infinity};
  passage.narrow(local, medium.grid.domain, 0);
  for (int i = 0;; ++i) {
    const float t = passage.enter + (static_cast<float>(i) + step.jitter) * step.voxels;
    if (t >= passage.exit) break;
    visit(grid_value(medium.grid, local.at(t)));
  }
}

TEST(Transfer, TablesFollowTheirFunctionsAndBoundThem) {
  Random random;
  for (const auto& [name, preset] : std::span(transfer_presets).subspan(1)) {
    const TransferFunction function = preset_transfer(preset).over({-3, 8});
    const TransferTable table(function);
    const TransferView view = table.host_view();
    for (int i = 0; i < 500; ++i) {
      const float low = function.range().at(random.between(-0.2f, 1.2f));
      const float high = low + (function.range().high - function.range().low) * square(random.unit());
      ASSERT_NEAR(view.opacity(low), function.at(low).opacity, 0.02) << name;
      ASSERT_TRUE(is_near(view.color(low), function.at(low).color, 0.02)) << name;
      float highest = 0;
      for (int k = 0; k <= 256; ++k) highest = max(highest, view.opacity(mix(low, high, static_cast<float>(k) / 256)));
      ASSERT_GE(view.peak(low, high), highest - 1e-5) << name;
      ASSERT_LE(view.peak(low, high), highest + 0.12) << name;
    }
  }
}

TEST(Raymarch, SkippingLeavesOutNoSample) {
  const TestGrid grid(islands());
  ASSERT_GT(grid.view.root_shift, brick_shift);
  const TransferTable bands(two_bands), palette(colormap_palette(Colormap::Gray, {0, 1}));
  Random random;
  int skipping_work = 0, dense_work = 0;
  for (int i = 0; i < 1200; ++i) {
    MediumView medium = marched_medium(grid, 1e-6f);
    medium.palette = palette.host_view();
    if (i % 2 == 1) medium.transfer = bands.host_view();
    const Ray ray = ray_through(random, random.in_cube(40) + Vec3{20, 0, 0}, i % 3 == 0 ? 0 : 900);
    const MarchStep step{random.between(0.3f, 2), random.unit()};
    double column = 0;
    float highest = 0;
    for_each_lattice_value(medium, ray, step, [&](float value) {
      column += medium.density(value) * step.voxels;
      highest = max(highest, value);
      ++dense_work;
    });
    ColumnMarch march(medium, ray, step);
    march.reach(medium, infinity);
    ASSERT_NEAR(march.column(), column, 0.01) << i;
    skipping_work += march.work();
    float peak = 0, value = 0;
    find_peak(medium, ray, step, peak, value);
    ASSERT_NEAR(value, highest, 1e-3) << i;
  }
  EXPECT_LT(skipping_work, dense_work / 4);
}

TEST(Raymarch, AColumnIsLinearAcrossBrickFaces) {
  const TestGrid grid(voxels_from(32, [](Vec3i at) { return static_cast<float>(100 + at.x + 2 * at.y - at.z); }));
  const MediumView medium = marched_medium(grid, 1e-6f);
  for (int i = -640; i <= 640; ++i) {
    const float y = static_cast<float>(i) / 32;
    const Ray ray{{-20, y, y / 2}, 0, {1, 0, 0}, 40};
    ColumnMarch march(medium, ray, {0.5f, 0.5f});
    ASSERT_NEAR(march.column_at(medium, 20), 20 * (90 + 1.5 * y), 0.02) << y;
    march.reach(medium, infinity);
    ASSERT_NEAR(march.column(), 40 * (100 + 1.5 * y), 0.03) << y;
  }
}

TEST(Raymarch, ShadowsAndTrackersAgreeUnderATransferFunction) {
  const TestGrid grid(islands());
  const TransferTable bands(two_bands);
  Random random;
  for (const float extinction : {0.1f, 0.1f, 0.3f, 30.0f}) {  // the last is taken voxel by voxel
    MediumView medium = marched_medium(grid, extinction);
    medium.transfer = bands.host_view();
    Ray ray = ray_through(random, random.in_cube(10), 0);
    const auto column_along = [&](const Ray& part) {
      ColumnMarch march(medium, part, {0.01f, 0.5f});
      march.reach(medium, 1 / extinction);
      return std::pair(march.column(),
                       march.column() >= 1 / extinction ? march.distance_of(medium, 1 / extinction) : infinity);
    };
    ray.t_max = column_along(ray).second;
    const double expected = std::exp(-min(extinction * column_along(ray).first, 1.0f));
    double tracked = 0, passed = 0, marched = 0;
    constexpr int trials = 10'000;
    for (int i = 0; i < trials; ++i) {
      PhiloxStream stream(3, i, 0, 0);
      tracked += estimate_transmittance(medium, ray, Spectrum::flat(1), stream)[0];
      passed += sample_collision(medium, ray, Spectrum::flat(1), stream).happened ? 0 : 1;
      if (i % 100 == 0) marched += 100 * coarse_transmittance(medium, ray, {0.02f, random.unit()})[0];
    }
    EXPECT_NEAR(tracked / trials, expected, 0.02) << extinction;
    EXPECT_NEAR(passed / trials, expected, 0.02) << extinction;
    EXPECT_NEAR(marched / trials, expected, 0.02) << extinction;
  }
}

class Isosurfaces : public testing::Test {
 protected:
  MediumView surface_of(const TestGrid& grid, float level, float sign, SurfaceFilter filter) {
    MediumView medium = marched_medium(grid, 1);
    mask_ = mark_bricks_near_surface(grid.grid, level);
    medium.surface = {level, sign, filter, {mask_->host_view(), inverse(mask_->grid_to_world()).as<float>()}};
    return medium;
  }

 private:
  std::shared_ptr<const SparseGrid> mask_;
};

TEST_F(Isosurfaces, LieWithinATenthOfAVoxelOfASphere) {
  constexpr Vec3 center{0.3f, -0.2f, 0.45f};
  constexpr float radius = 11.3f;
  const TestGrid grid(sphere_distances(center, radius));
  for (const SurfaceFilter filter : {SurfaceFilter::Trilinear, SurfaceFilter::Tricubic}) {
    const MediumView medium = surface_of(grid, 0, -1, filter);
    Random random;
    for (int i = 0; i < 3000; ++i) {
      const bool starts_inside = i % 3 == 0;
      const Ray ray = ray_through(random, center + random.in_cube(starts_inside ? 6 : 12), starts_inside ? 0 : 500);
      const float miss = length(cross(center - ray.origin, ray.direction));
      const SurfaceCrossing crossing = cross_isosurface(medium, ray, filter);
      if (std::abs(miss - radius) > 0.1f) {
        ASSERT_EQ(crossing.found(), miss < radius) << i;
      }
      if (!crossing.found()) continue;
      const Vec3 radial = ray.at(crossing.t) - center;
      ASSERT_NEAR(length(radial), radius, 0.1) << i;
      ASSERT_EQ(crossing.enters, !starts_inside) << i;
      ASSERT_TRUE(is_near(isosurface_normals(medium, ray, crossing).smooth, normalize(radial), 0.01)) << i;
    }
  }
}

TEST_F(Isosurfaces, AreTheFirstCrossingThatADenseSearchFinds) {
  const TestGrid grid(islands());
  constexpr float level = 0.45f, search_step = 0.01f;
  for (const SurfaceFilter filter : {SurfaceFilter::Trilinear, SurfaceFilter::Tricubic, SurfaceFilter::Cubes}) {
    const MediumView medium = surface_of(grid, level, 1, filter);
    Random random;
    int hits = 0;
    for (int i = 0; i < 150; ++i) {
      Ray ray = ray_through(random, random.in_cube(24), 0);
      ray.t_max = 12;
      const auto is_inside = [&](float t) {
        const Vec3 point = medium.world_to_grid.point(ray.at(t));
        return filtered_value(grid.view, filter == SurfaceFilter::Cubes ? nearest_voxel(point) : point, filter) > level;
      };
      const SurfaceCrossing crossing = cross_isosurface(medium, ray, filter);
      // The tricubic search steps half a voxel, and may pass over anything thinner.
      const int allowed = filter == SurfaceFilter::Tricubic ? 50 : 1;
      for (int k = 0, across = 0; static_cast<float>(k) * search_step < min(crossing.t, ray.t_max); ++k) {
        across = is_inside(static_cast<float>(k) * search_step) != is_inside(0) ? across + 1 : 0;
        ASSERT_LE(across, allowed) << i;
      }
      if (!crossing.found()) continue;
      ++hits;
      ASSERT_EQ(is_inside(crossing.t + 2e-3f), crossing.enters) << i;
      ASSERT_EQ(crossing.enters, !is_inside(0)) << i;
    }
    EXPECT_GT(hits, 30);
  }
}

TEST_F(Isosurfaces, AreCappedWhereTheyAreClipped) {
  const TestGrid grid(sphere_distances({}, 10));
  MediumView medium = surface_of(grid, 0, -1, SurfaceFilter::Trilinear);
  medium.clip = {true, inverse(box_transform({{-20, -20, -20}, {20, 20, 3}})).as<float>()};
  const Ray down{.origin = {1, 1, 50}, .direction = {0, 0, -1}}, up{.origin = {1, 1, 0}, .direction = {0, 0, 1}};
  for (const auto& [ray, distance] : {std::pair{down, 47}, {up, 3}}) {
    const SurfaceCrossing crossing = cross_isosurface(medium, ray, SurfaceFilter::Trilinear);
    EXPECT_NEAR(crossing.t, distance, 1e-4);
    EXPECT_TRUE(is_near(isosurface_normals(medium, ray, crossing).geometric, {0, 0, 1}, 1e-6));
  }
}

TEST(GridStatistics, SeparateTheClassesOfAScan) {
  VoxelSet voxels;
  for (int i = 0; i < 8; ++i) voxels.add_tile({8 * i, 0, 0}, 8, i < 4 ? -50.0f : i < 7 ? 1000.0f : 1400.0f);
  const GridStatistics values = measure_grid(SparseGrid(voxels, {60, 8, 8}, {}, "scan"), true);
  EXPECT_EQ(values.range.low, -50);
  EXPECT_EQ(values.range.high, 1400);
  EXPECT_NEAR(values.sample.threshold(infinity), 475, 1);
  EXPECT_NEAR(values.sample.within(475, infinity).threshold(infinity), 1200, 1);
}

}  // namespace
}  // namespace sundog
