#include "volume/medium.h"

#include "tests/support/chi_square.h"
#include "tests/volume/test_grid.h"
#include "volume/phase.h"

namespace sundog {
namespace {

constexpr uint32_t trials = 60'000;

MediumView medium_of(const TestGrid& grid, Rgb extinction) {
  return {{extinction}, true, grid.view, inverse(grid.grid.grid_to_world()).as<float>()};
}

template <class Estimate>
Rgb mean_of(Estimate estimate) {
  Vec3d total{};
  for (uint32_t i = 0; i < trials; ++i) {
    PhiloxStream random(1, i, 0, 0);
    total += to_rgb(estimate(random)).template as<double>();
  }
  return (total / trials).as<float>();
}

/// Both trackers must let exp(-extinction * column) through.
void expect_transmittance(const MediumView& medium, const Ray& ray, float column) {
  const Rgb expected = exp(medium.properties.extinction * -column);
  const Spectrum throughput = to_spectrum({1, 0.7f, 0.5f});
  EXPECT_TRUE(
      is_near(mean_of([&](PhiloxStream& random) { return estimate_transmittance(medium, ray, throughput, random); }),
              expected, 0.012));
  const auto passed = [&](PhiloxStream& random) {
    const Collision collision = sample_collision(medium, ray, throughput, random);
    return collision.happened ? Spectrum{} : collision.weight;
  };
  EXPECT_TRUE(is_near(mean_of(passed), expected, 0.012));
  EXPECT_TRUE(
      is_near(mean_of([&](PhiloxStream& random) { return sample_collision(medium, ray, throughput, random).weight; }),
              gray(1), 0.012));
}

TEST(Phase, SamplesFollowItAndHaveMeanCosineG) {
  const Vec3 travel = normalize(Vec3{1, 2, -0.5f});
  for (const float g : {-0.7f, 0.0f, 1e-5f, 0.3f, 0.85f}) {
    EXPECT_TRUE(follows_on_sphere([&](Random& r) { return sample_phase(g, travel, r.pair()); },
                                  [&](Vec3 d) { return evaluate_phase(g, dot(d, travel)); }))
        << g;
    double total = 0;
    for (int i = 0; i < 1000; ++i)
      total += dot(sample_phase(g, travel, {(static_cast<float>(i) + 0.5f) / 1000, 0.3f}), travel);
    EXPECT_NEAR(total / 1000, g, 1e-3);
  }
}

TEST(Transmittance, OfAHomogeneousMedium) {
  for (const Rgb extinction : {gray(0.4f), Rgb{0, 0.3f, 2}})
    expect_transmittance({{extinction}}, {{}, 1, {0, 1, 0}, 3.5f}, 2.5f);
  PhiloxStream random(0, 0, 0, 0);
  EXPECT_EQ(to_rgb(estimate_transmittance({{{0, 1, 1}}}, {.direction = {1, 0, 0}}, Spectrum::flat(1), random)),
            (Rgb{1, 0, 0}));
}

TEST(Transmittance, OfALinearRamp) {
  const TestGrid grid(voxels_from(16, [](Vec3i at) { return static_cast<float>(at.x + 16) / 16; }));
  const Ray ray{{-12, -9, 3}, 0, normalize(Vec3{3, 2, 0.5f}), 28};
  const float column = 28 * (ray.at(14).x + 16) / 16;
  for (const Rgb extinction : {gray(0.03f), Rgb{0, 0.02f, 0.08f}})
    expect_transmittance(medium_of(grid, extinction), ray, column);
}

TEST(Transmittance, OfATileIncludesItsRamps) {
  VoxelSet voxels;
  voxels.add_tile({}, 128, 2);
  expect_transmittance(medium_of(TestGrid(voxels), gray(0.004f)),
                       {.origin = {60, 70, 30'000}, .direction = {0, -0.0f, -1}}, 256);
}

/// The voxel is at a brick's corner, so its tent reaches into seven bricks that hold no voxel.
TEST(Transmittance, OfOneVoxelAtAnyDensity) {
  const TestGrid grid(voxels_from(8, [](Vec3i at) { return at == Vec3i{} ? 1.0f : 0.0f; }));
  for (const float extinction : {3.0f, 100.0f, 1e6f}) {
    const float weight = 1 / std::sqrt(extinction);
    expect_transmittance(medium_of(grid, {extinction, extinction / 2, 0}),
                         {.origin = {-5, weight - 1, 1 - weight}, .direction = {1, 0, 0}}, weight * weight);
  }
}

TEST(Collisions, FollowTheFreePathDistributionInThinAndDenseBricks) {
  const TestGrid grid(voxels_from(8, [](Vec3i at) { return static_cast<float>(at.x + 8); }));
  for (const float extinction : {0.04f, 5.0f}) {
    const MediumView medium = medium_of(grid, gray(extinction));
    const float reach = std::sqrt(8 / extinction);  // where the optical depth is 4
    uint32_t trial = 0;
    const auto draw = [&](Random& r) {
      PhiloxStream random(2, trial++, 0, 0);
      const Collision collision =
          sample_collision(medium, {{-8, 0.3f, 0.4f}, 0, {1, 0, 0}, reach}, Spectrum::flat(1), random);
      return collision.happened ? std::optional(Vec2{collision.t / reach, r.unit()}) : std::nullopt;
    };
    EXPECT_TRUE(follows_on_square(draw, [](Vec2 p) { return 8 * p.x * std::exp(-4 * p.x * p.x); })) << extinction;
  }
}

TEST(Collisions, TakeBoundedWorkAtHugeDensity) {
  const TestGrid grid(voxels_from(8, [](Vec3i at) { return at == splat(7) ? 1.0f : 0.0f; }));
  PhiloxStream random(0, 0, 0, 0);
  const Flight flight = track(medium_of(grid, gray(1e12f)), {.origin = {0, 6.5f, 6.5f}, .direction = {1, 0, 0}}, 1e12f,
                              random, [](float ratio, float u) { return u < ratio; }, {});
  EXPECT_EQ(flight.collisions, 1U);
  EXPECT_NEAR(flight.t, 6, 1e-3);
}

}  // namespace
}  // namespace sundog
