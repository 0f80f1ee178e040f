// The floor's shadows against closed forms.
#include "scene/environment_map.h"
#include "tests/renderer/film/film_test.h"

namespace sundog {
namespace {

class FilmGround : public FilmTest {
 protected:
  /// A ball of radius 1 that rests on the floor z = 0, seen from above. A pixel is half a unit wide.
  static Scene resting_ball(uint32_t samples) {
    Scene scene = facing(8, samples);
    scene.settings.max_depth = 0;
    scene.settings.is_transparent = true;
    scene.settings.ground = Ground{{}, {0, 0, 1}};
    scene.add_shapes({sphere_shape({0, 0, 1}, 1, append(scene.materials, {}))});
    return scene;
  }

  static Vec2 floor_point(int pixel) {
    const int row = pixel / 16, column = pixel % 16;
    return {(static_cast<float>(column) - 7.5f) / 2, (7.5f - static_cast<float>(row)) / 2};
  }

  static float alpha_at(const RenderResult& result, int column, int row) { return result.alpha.at(row * 16 + column); }
};
SUNDOG_ON_EACH_DEVICE(FilmGround);

TEST_P(FilmGround, BallUnderAnEvenSkyBlocksItsFormFactor) {
  Scene scene = resting_ball(256);
  for (const bool has_map : {false, true}) {
    Image white(16, 8);
    std::ranges::fill(white.pixels, gray(1));
    if (has_map) scene.environment = {gray(1), std::make_shared<EnvironmentMap>(white, MapLayout::LatitudeLongitude)};
    const RenderResult result = shoot(scene);
    double found = 0, expected = 0;
    for (int i = 0; i < 256; ++i) {
      const double squared = square(floor_point(i).x) + square(floor_point(i).y),
                   form_factor = std::pow(1 + squared, -1.5);
      if (squared < 2) continue;
      EXPECT_NEAR(result.alpha[i], form_factor, 0.05);
      found += result.alpha[i];
      expected += form_factor;
    }
    EXPECT_NEAR(found / expected, 1, 0.03) << has_map;
  }
}

TEST_P(FilmGround, EachKindOfLampCastsABlackShadowAndNoHaze) {
  for (int kind = 0; kind < 4; ++kind) {
    Scene scene = resting_ball(8);
    scene.environment.reset();
    const Vec3d lamp{-20, 0, 11};
    if (kind < 2) scene.distant_lights = {{gray(3), {-2, 0, 1}, kind == 0 ? 0.0 : 2.0}};
    if (kind == 2) scene.point_lights = {{gray(100), lamp}};
    if (kind == 3) {
      scene.add_shapes({sphere_shape(lamp, 0.5, 0)});
      scene.objects[1].shapes[0].appearance.emission.radiance.value = gray(100);
    }
    const RenderResult result = shoot(scene);
    EXPECT_EQ(alpha_at(result, 12, 8), 1) << kind;
    EXPECT_TRUE(is_black(result.image.at(12, 8)));
    for (int i = 0; i < 256; ++i)
      ASSERT_TRUE(result.alpha[i] == 0 || (std::abs(floor_point(i).y) < 1.5f && floor_point(i).x > -1)) << kind;
  }
}

TEST_P(FilmGround, ShadowIsTheBlockedShareOfAllLights) {
  Scene scene = resting_ball(256);
  scene.environment.reset();
  scene.distant_lights = {{gray(1), {-2, 0, 1}}, {gray(3), {2, 0, 1}}};
  const RenderResult result = shoot(scene);
  // Which of two lights is kept is a matter of chance: the mean of four pixels has a deviation of about 0.01.
  const auto shadow_from = [&](int column) {
    return (alpha_at(result, column, 7) + alpha_at(result, column + 1, 7) + alpha_at(result, column, 8) +
            alpha_at(result, column + 1, 8)) /
           4;
  };
  EXPECT_NEAR(shadow_from(11), 0.25, 0.035);
  EXPECT_NEAR(shadow_from(3), 0.75, 0.035);
}

TEST_P(FilmGround, SmokeCastsItsOpacity) {
  for (const RenderMode mode : {RenderMode::PathTrace, RenderMode::March}) {
    Scene scene = facing(16, 256);
    scene.environment.reset();
    scene.distant_lights = {{gray(1), {-1, 0, 1}}};
    scene.media = {fog_cube({gray(0.5f)}, translation({-4, 0, 8}) * scaling({5, 5, 1}))};
    camera_in(scene).eye.z = 20;
    scene.settings.mode = mode;
    scene.settings.max_depth = 0;
    scene.settings.is_transparent = true;
    scene.settings.ground = Ground{{}, {0, 0, 1}};
    const RenderResult result = shoot(scene);
    EXPECT_NEAR((alpha_at(result, 11, 7) + alpha_at(result, 12, 8)) / 2, 1 - std::exp(-0.5 * std::numbers::sqrt2),
                0.06);
    EXPECT_EQ(alpha_at(result, 12, 1), 0);
  }
}

TEST_P(FilmGround, DarkensTheBackgroundAndLeavesTheModelAlone) {
  Scene scene = resting_ball(16);
  scene.settings.max_depth = 3;
  const RenderResult clear = shoot(scene);
  scene.settings.is_transparent = false;
  const Image opaque = render(scene);
  for (size_t i = 0; i < opaque.pixels.size(); ++i)
    ASSERT_TRUE(is_near(opaque.pixels[i], clear.image.pixels[i] + gray(1 - clear.alpha[i]), 1e-5));
  scene.settings.is_transparent = true;
  scene.settings.ground.reset();
  EXPECT_TRUE(render(scene).pixels == clear.image.pixels);
}

TEST_P(FilmGround, IsNotSeenFromBelow) {
  Scene scene = resting_ball(4);
  camera_in(scene).eye.z = -5;
  const RenderResult with = shoot(scene);
  scene.settings.ground.reset();
  EXPECT_TRUE(with.alpha == shoot(scene).alpha);
}

}  // namespace
}  // namespace sundog
