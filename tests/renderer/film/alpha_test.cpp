// Alpha against areas, Beer's law, and the image that has its background.
#include "tests/renderer/film/film_test.h"

namespace sundog {
namespace {

class FilmAlpha : public FilmTest {};
SUNDOG_ON_EACH_DEVICE(FilmAlpha);

TEST_P(FilmAlpha, IsExactInsideAndOutsideWithEveryFilter) {
  for (const auto& [name, filter] : pixel_filters) {
    for (const uint32_t samples : {1U, 2U, 64U}) {
      Scene scene = facing(4, samples);
      scene.settings.width = scene.settings.height = 24;
      scene.settings.filter = filter;
      scene.settings.is_transparent = true;
      scene.add_shapes({sphere_shape({}, 1, append(scene.materials, {}))});
      const RenderResult result = shoot(scene);
      for (int i = 0; i < 24 * 24; ++i) {
        const int row = i / 24, column = i % 24;
        const double from_edge = std::hypot(column - 11.5, row - 11.5) - 6;
        if (std::abs(from_edge) < 1.42 * filter.radius.x) continue;
        ASSERT_EQ(result.alpha[i], from_edge < 0 ? 1 : 0) << name << ' ' << samples;
        ASSERT_TRUE(from_edge < 0 || is_black(result.image.pixels[i]));
      }
      EXPECT_TRUE(samples < 64 || std::abs(mean_of(result.alpha) - std::numbers::pi / 16) < 0.004) << name;
    }
  }
}

TEST_P(FilmAlpha, CompositesToTheImageWithItsBackground) {
  for (const RenderMode mode : {RenderMode::PathTrace, RenderMode::March, RenderMode::Voxels}) {
    Scene scene = still_life(16);
    scene.media[0].properties.extinction = gray(2);
    scene.settings.mode = mode;
    scene.settings.filter = gaussian_filter;
    const Image plain = render(scene);
    scene.settings.passes = {Pass::Alpha};
    const RenderResult kept = shoot(scene);
    scene.settings.is_transparent = true;
    const RenderResult clear = shoot(scene);
    EXPECT_TRUE(kept.image.pixels == plain.pixels);
    EXPECT_TRUE(kept.alpha == clear.alpha);
    for (size_t i = 0; i < plain.pixels.size(); ++i)
      ASSERT_TRUE(is_near(clear.image.pixels[i] + Rgb{0.3f, 0.4f, 0.5f} * (1 - clear.alpha[i]), plain.pixels[i], 1e-4));
  }
}

TEST_P(FilmAlpha, FogFollowsBeersLaw) {
  for (const RenderMode mode : {RenderMode::PathTrace, RenderMode::March, RenderMode::Opacity}) {
    for (const Rgb extinction : {gray(0.7f), Rgb{0.2f, 1, 2}}) {
      Scene scene = facing(0.5, 64);
      scene.settings.mode = mode;
      scene.settings.max_depth = 1;
      scene.settings.is_transparent = true;
      scene.media = {fog_cube({extinction})};
      EXPECT_NEAR(mean_of(shoot(scene).alpha), 1 - average(exp(-extinction)), 0.012) << name_of(render_modes, mode);
    }
  }
}

TEST_P(FilmAlpha, EveryModeIsClearBesideItsSubject) {
  for (const auto& [name, mode] : render_modes) {
    Scene scene = facing(4, 4);
    scene.settings.mode = mode;
    scene.settings.is_transparent = true;
    scene.media = {fog_cube({{50, 60, 70}})};
    scene.add_shapes({sphere_shape({1.5, 1.5, 1}, 0.5, append(scene.materials, {}))});
    scene.settings.max_depth = 1;
    const RenderResult result = shoot(scene);
    EXPECT_EQ(result.alpha[15 * 16], 0) << name;
    EXPECT_EQ(result.alpha[16 + 14], 1) << name;
    EXPECT_EQ(result.alpha[8 * 16 + 8], 1) << name;
  }
}

TEST_P(FilmAlpha, BlendsCutOutsAndKeepsSolidGlassOpaque) {
  Scene scene = facing(1, 64);
  scene.settings.is_transparent = true;
  scene.add_shapes({card_at(0, append(scene.materials, dielectric_material(1, ggx_alpha(0))))});
  const RenderResult glass = shoot(scene);
  EXPECT_EQ(mean_of(glass.alpha), 1);
  EXPECT_TRUE(is_near(mean(glass.image), gray(1), 1e-4));
  scene.objects[0].shapes[0].appearance.alpha.value = 0.3f;
  EXPECT_NEAR(mean_of(shoot(scene).alpha), 0.3, 0.012);
}

TEST_P(FilmAlpha, FireAddsLightWithoutCovering) {
  Scene scene = facing(0.5, 4);
  scene.settings.is_transparent = true;
  scene.media = {fog_cube({gray(1e-9f)})};
  scene.media[0].fire = {.flame = {scene.media[0].grid, {0, 1}}, .intensity = 1};
  const RenderResult result = shoot(scene);
  EXPECT_EQ(mean_of(result.alpha), 0);
  EXPECT_GT(mean(result.image).x, 0.1);
}

}  // namespace
}  // namespace sundog
