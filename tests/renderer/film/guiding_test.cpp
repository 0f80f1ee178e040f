// Guiding changes an image's noise and nothing else, and keeps its bits however the work is divided.
#include "scene/lamps.h"
#include "tests/renderer/film/film_test.h"

namespace sundog {
namespace {

class Guidance : public FilmTest {
 protected:
  static Shape lamp(Mesh mesh, float radiance, uint32_t material) {
    Shape shape = mesh_shape(std::move(mesh), material);
    shape.appearance.emission.radiance = constant(gray(radiance));
    return shape;
  }

  static uint32_t matte(Scene& scene, float albedo) {
    return append(scene.materials, diffuse_material(constant(gray(albedo))));
  }

  /// A white floor, seen from above, and an upright mirror at x = 1.
  static Scene floor_and_mirror(uint32_t samples) {
    Scene scene = facing(4, samples);
    scene.environment.reset();
    scene.settings.guiding = Guiding::On;
    scene.settings.max_depth = 2;
    scene.settings.width = scene.settings.height = 32;
    const uint32_t mirror = append(scene.materials, conductor_material(gray(0), gray(1e4f), ggx_alpha(0)));
    // The mirror's foot is bent away behind it, so that the camera sees some of it.
    scene.add_shapes({mesh_shape(quad_mesh({-2, -2, 0}, {3, 0, 0}, {0, 4, 0}), matte(scene, 1)),
                      mesh_shape(quad_mesh({1, -50, 0}, {0, 100, 0}, {0, 0, 3}), mirror),
                      mesh_shape(quad_mesh({1, -2, 0}, {1, 0, 0}, {0, 4, 0}), mirror)});
    return scene;
  }

  /// The same under a tiny bright ball, whose image in the mirror no path from the camera is likely to find.
  static Scene caustic(uint32_t samples) {
    Scene scene = floor_and_mirror(samples);
    Shape ball = sphere_shape({0, 2.5, 1}, ball_radius, matte(scene, 0));
    ball.appearance.emission.radiance = constant(gray(1 / (pi * square(ball_radius))));  // an intensity of 1
    scene.add_shapes({ball});
    return scene;
  }

  /// A room that a lamp lights only through a gap beside a partition.
  static Scene ajar(uint32_t samples) {
    Scene scene = stage({0.9, 0, 0.9}, 70, samples);
    scene.settings.width = scene.settings.height = 64;
    scene.settings.max_depth = 6;
    const uint32_t wall = matte(scene, 0.7f);
    scene.add_shapes({mesh_shape(box_mesh({4, 2, 2}), wall),
                      mesh_shape(quad_mesh({-1, -1, -0.9}, {0, 2, 0}, {0, 0, 1.9}), wall),
                      lamp(quad_mesh({-1.8, 0.99, 0.3}, {0.5, 0, 0}, {0, 0, 0.5}), 500, wall)});
    return scene;
  }

  /// Between two seeds.
  double variance(Scene scene, Guiding guiding) {
    scene.settings.guiding = guiding;
    const Image first = render(scene);
    ++scene.settings.seed;
    const Image second = render(scene);
    double total = 0;
    for (size_t i = 0; i < first.pixels.size(); ++i) {
      const float a = first.pixels[i].y, b = second.pixels[i].y;
      total += square(a - b) / (square(a + b) + 0.01);
    }
    return total;
  }

  Image render_with_light_paths(const Scene& scene) {
    RenderSession session = begin(make_session(scene), scene);
    session.refine(scene.settings.samples);
    EXPECT_TRUE(session.film().guide().traces_light_paths());
    return session.develop().read_film().image;
  }

  static constexpr float ball_radius = 0.002f;
};
SUNDOG_ON_EACH_DEVICE(Guidance);

TEST_P(Guidance, AGlowingRoomSumsItsBounces) {
  Scene scene = stage({0.3, 0.1, 0.2}, 90, 512);
  scene.settings.guiding = Guiding::On;
  Shape room = lamp(box_mesh({1, 2, 3}), 1, matte(scene, 0.75f));
  room.appearance.emission.is_two_sided = true;
  scene.add_shapes({room});
  EXPECT_NEAR(mean(render(scene)).y, 1 / (1 - 0.75), 0.03);
  scene.media = {fog_cube({gray(3), gray(1), {}, 0.4f}, scaling(splat(0.8)))};
  EXPECT_NEAR(mean(render(scene)).y, 1 / (1 - 0.75), 0.04);
}

TEST_P(Guidance, LightPathsGiveAMirrorsCausticItsExactStrength) {
  for (const char* filter : {"box", "mitchell"}) {
    for (const bool has_lens : {false, true}) {
      Scene scene = caustic(256);
      scene.settings.filter = find_named(pixel_filters, filter).value_or(gaussian_filter);
      if (has_lens)
        scene.camera = {
            .is_placed = true, .eye = {0, 0, 40}, .fov_degrees = 2 * std::atan(0.05) / radians(1), .lens_radius = 1};
      const Image image = render_with_light_paths(scene);
      double found = 0, exact = 0;
      for (int y = 4; y < 28; ++y) {
        for (int x = 4; x < 20; ++x) {
          const Vec3d point{(x + 0.5) / 8 - 2, 2 - (y + 0.5) / 8, 0};
          for (const Vec3d source : {Vec3d{0, 2.5, 1}, Vec3d{2, 2.5, 1}})
            exact += std::pow(length(source - point), -3) / pi;
          found += image.at(x, y).y;
        }
      }
      EXPECT_NEAR(found / exact, 1, 0.01) << filter << has_lens;
    }
  }
}

TEST_P(Guidance, LightPathsFromTheSunGiveItsReflectionItsExactStrength) {
  for (const bool is_parallel : {false, true}) {  // which only a rough mirror reflects
    Scene scene = floor_and_mirror(1024);
    if (is_parallel) scene.materials.front() = conductor_material(gray(0), gray(1e4f), ggx_alpha(0.004f));
    scene.distant_lights = {
        {.irradiance = gray(pi), .towards_light = {-1, 0, 1}, .diameter_degrees = is_parallel ? 0 : 0.5}};
    const Image image = render_with_light_paths(scene);
    double found = 0;
    for (int y = 0; y < 32; ++y) {
      for (int x = 4; x < 20; ++x) found += image.at(x, y).y / (32 * 16);
    }
    EXPECT_NEAR(found / (2 * std::sqrt(0.5)), 1, 0.01) << is_parallel;
  }
}

TEST_P(Guidance, AnAreaLightStopsLightPathsFromBehindOnly) {
  for (const double facing : {-1.0, 1.0}) {
    Scene scene = caustic(256);
    const float open = mean(render_with_light_paths(scene)).y;
    // It stands between the ball and all that the camera sees.
    add_area_light(scene, aimed_pose({0, 2.2, 0}, {0, facing, 0}, {0, 0, 1}), {20, 20}, gray(1e-9f), {});
    EXPECT_NEAR(mean(render(scene)).y / open, facing > 0 ? 1 : 0, 0.02) << facing;
  }
}

TEST_P(Guidance, LightPathsAreDimmedInASolidAsTheCamerasAre) {
  Scene scene = floor_and_mirror(256);
  Material water = principled_material(constant(gray(1)), constant(0.0f), constant(0.0f));
  water.principled.transmission = constant(1.0f);
  water.principled.is_solid = true;
  water.principled.ior = 1.0005f;
  water.principled.absorption = gray(0.5f);
  scene.add_shapes({mesh_shape(box_mesh({40, 40, 12}), append(scene.materials, water))});  // around the camera too
  scene.distant_lights = {{.irradiance = gray(pi), .towards_light = {0, 0, 1}, .diameter_degrees = 0.5}};
  const Image image = render_with_light_paths(scene);
  double found = 0;
  for (int y = 0; y < 32; ++y) {
    for (int x = 4; x < 20; ++x) found += image.at(x, y).y / (32 * 16);
  }
  EXPECT_NEAR(found / std::exp(-0.5 * (6 + 5)), 1, 0.03);  // down to the floor, and up to the camera
}

TEST_P(Guidance, LightPathsShareAPointsGlowInFogWithShadowRays) {
  Scene scene = stage({0, 0, 3}, 20, 1024);
  scene.settings.guiding = Guiding::On;
  scene.settings.max_depth = 3;
  scene.media = {fog_cube({gray(2), gray(0.9f), {}, 0.3f})};
  scene.point_lights = {{.intensity = gray(1), .position = {0.1, 0, 0}}};
  const float guided = mean(render_with_light_paths(scene)).y;
  scene.settings.guiding = Guiding::Off;
  scene.settings.samples *= 16;
  EXPECT_NEAR(guided / mean(render(scene)).y, 1, 0.02);
}

TEST_P(Guidance, LowersTheNoiseBehindADoor) {
  EXPECT_LT(variance(ajar(32), Guiding::On), variance(ajar(32), Guiding::Off) / 1.5);
}

TEST_P(Guidance, ResumedAndShardedImagesHaveThePlainOnesBits) {
  for (Scene scene : {caustic(140), still_life(140)}) {  // the second lesson comes at 128
    scene.settings.guiding = Guiding::On;
    const RenderSession first = make_session(scene);
    const Image plain = render(scene);
    Random random;
    FilmState film = begin(first, scene).film().save();
    for (const uint32_t samples : {3, 130, 140}) {
      RenderSession image = begin(first, scene, static_cast<uint32_t>(100 + random.below(300)));
      image.film().restore(film);
      while (!image.film().has_reached(samples)) {
        int calls_left = 1 + random.below(20);  // stops within lessons too
        image.refine(samples, [&](double) { return calls_left-- > 0; });
      }
      film = image.film().save();
    }
    EXPECT_TRUE(develop(film).image.pixels == plain.pixels);

    RenderSession early = begin(first, scene), late = begin(first, scene);
    early.refine(131);
    late.film().start_at(131);
    late.refine(140);
    film = early.film().save();
    append_film(film, late.film().save());
    EXPECT_TRUE(develop(film).image.pixels == plain.pixels);
    EXPECT_TRUE(render_one(late, camera_or_default(scene), scene.settings).image.pixels == plain.pixels);
  }
}

TEST_P(Guidance, AViewMayKeepTheGuideOfTheLastUntilTheSceneChanges) {
  Scene scene = ajar(1);
  scene.settings.guiding = Guiding::On;
  RenderSession session = begin(make_session(scene), scene);
  session.refine(1);
  scene.settings.guiding = Guiding::Auto;
  const auto starts_guided = [&](Learning learning) {
    session.restart(camera_or_default(scene), scene.settings, learning);
    session.refine(1);
    return session.film().guide().is_in_use();
  };
  EXPECT_TRUE(starts_guided(Learning::Kept));
  session.commit(scene, warnings);
  EXPECT_FALSE(starts_guided(Learning::Kept));
}

TEST_P(Guidance, FaintLampsThatAreNotSampledStillShine) {
  Scene scene = facing(4, 4096);
  scene.settings.max_depth = 1;
  const uint32_t white = matte(scene, 1);
  Shape panel = lamp(quad_mesh({-1, -1, 0.1}, {0, 0.3, 0}, {0.3, 0, 0}), 3, white);
  scene.add_shapes({card_at(0, white), panel, lamp(quad_mesh({1, 1, 9}, {0, 0.1, 0}, {0.1, 0, 0}), 1, white)});
  EXPECT_FALSE(make_session(scene).scene()->flat().lights().sky_cdf.empty());
  const float unsampled = mean(render(scene)).y;
  scene.settings.guiding = Guiding::Off;
  EXPECT_NEAR(unsampled, mean(render(scene)).y, 0.0005);
}

TEST_P(Guidance, SparingShadowRaysInACloudKeepsItsBrightness) {
  Scene scene = facing(1, 2048);
  scene.environment.reset();
  scene.media = {fog_cube({gray(5), gray(0.95f), {}, 0.8f})};
  scene.distant_lights = {{gray(3), {1, 1, 0.2}}};
  const RenderResult spared = shoot(scene);
  scene.settings.guiding = Guiding::Off;
  const RenderResult plain = shoot(scene);
  EXPECT_NEAR(mean(spared.image).y / mean(plain.image).y, 1, 0.015);
  EXPECT_LT(spared.rays, plain.rays * 85 / 100);
}

TEST(GuidePlan, WaitsUntilTrainingIsLikelyToPay) {
  Scene scene;
  scene.add_shapes({mesh_shape(box_mesh(splat(2.0)), append(scene.materials, {}))});
  scene.environment = {.scale = gray(1)};
  Warnings warnings;
  const FlatScene flat(scene, warnings);
  const Camera inside{.eye = {0, 0, 0.5}}, outside{.eye = {0, 0, 5}};
  EXPECT_EQ(GuidePlan(flat, inside, {}).first_sample(3, 1), 4U);
  EXPECT_GT(GuidePlan(flat, inside, {}).first_sample(0.3, 1), 256U);
  EXPECT_GT(GuidePlan(flat, outside, {}).earliest_sample(), 256U);
  EXPECT_GE(GuidePlan(flat, inside, {.width = 128, .height = 128}).earliest_sample(), 128U);
  EXPECT_EQ(GuidePlan(flat, outside, {.guiding = Guiding::On}).earliest_sample(), 0U);
  EXPECT_EQ(GuidePlan(flat, inside, {.guiding = Guiding::Off}).earliest_sample(), GuidePlan::never);
  EXPECT_EQ(GuidePlan(flat, inside, {.guiding = Guiding::On, .mode = RenderMode::March}).earliest_sample(),
            GuidePlan::never);
}

TEST(Warps, AreSampledWithTheDensityThatTheyState) {
  using Warp = Warps<16>;
  HostMemory memory;
  const Warp warp{memory.allocate<uint16_t>(Warp::table(1, 0))};
  const auto weight = [](uint32_t row, uint32_t i) { return i == row % 5 ? 100.0f : static_cast<float>(i % 2); };
  for (uint32_t row = 0; row <= Warp::side; ++row) {
    float sum = 0;
    for (uint32_t i = 0; i < Warp::side; ++i) sum += weight(row, i);
    warp.write_table(Warp::table(0, row), sum, [&](uint32_t i) { return weight(row, i); });
  }
  constexpr uint32_t count = 1 << 18;
  std::vector<double> hits(Warp::bins), densities(Warp::bins);
  for (uint32_t i = 0; i < count; ++i) {
    const WarpedPoint drawn = warp.sample(0, sobol_point(i, 1), 0.5f);
    ASSERT_EQ(drawn.bin, Warp::bin_at(drawn.point));
    ASSERT_EQ(drawn.density, warp.density(0, drawn.point));
    ++hits[drawn.bin];
    densities[drawn.bin] = drawn.density;
  }
  for (uint32_t bin = 0; bin < Warp::bins; ++bin) EXPECT_NEAR(hits[bin], densities[bin] * count / Warp::bins, 6) << bin;
}

TEST(Sobol, ThreeDimensionsPutTwoPointsInEveryBoxOfTwiceTheirShare) {
  for (int bits = 1; bits <= 10; ++bits) {
    for (int x_bits = 0; x_bits < bits; ++x_bits) {
      for (int y_bits = 0; x_bits + y_bits < bits; ++y_bits) {
        std::vector<int> boxes(size_t{1} << (bits - 1));
        for (uint32_t i = 0; i < 1U << bits; ++i) {
          const Vec2 point = sobol_point(i, 7);
          const auto step = [](float place, int places) { return static_cast<size_t>(std::ldexp(place, places)); };
          ++boxes[(step(sobol_third(i, 7), bits - 1 - x_bits - y_bits) << y_bits | step(point.y, y_bits)) << x_bits |
                  step(point.x, x_bits)];
        }
        ASSERT_EQ(std::ranges::count(boxes, 2), std::ssize(boxes)) << bits << ' ' << x_bits << ' ' << y_bits;
      }
    }
  }
}

}  // namespace
}  // namespace sundog
