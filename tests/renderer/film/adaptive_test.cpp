// Adaptive sampling spends its samples where the noise is, and each pixel is a plain render's at its own count.
#include <set>

#include "tests/renderer/film/film_test.h"

namespace sundog {
namespace {

class AdaptiveSampling : public FilmTest {
 protected:
  FilmState film_of(Scene scene, float noise, std::initializer_list<uint32_t> caps) {
    scene.settings.noise = noise;
    RenderSession session = begin(make_session(scene), scene);
    for (const uint32_t cap : caps) session.refine(cap);
    return session.film().save();
  }
};
SUNDOG_ON_EACH_DEVICE(AdaptiveSampling);

TEST_P(AdaptiveSampling, EachPixelIsAPlainRenderOfItsOwnSamples) {
  const Scene scene = still_life(200);
  const FilmState film = film_of(scene, 0.02f, {200});
  const std::vector<uint32_t> counts = sample_counts(film);
  const std::set<uint32_t> different(counts.begin(), counts.end());
  EXPECT_EQ(counts.back(), 32U);  // only sky
  EXPECT_GT(counts[6 * 22 + 9], 64U);
  EXPECT_LE(*different.rbegin(), 200U);
  const Image image = develop(film).image;
  for (const uint32_t count : different) {
    const Image plain = render(still_life(count));
    for (size_t i = 0; i < counts.size(); ++i) ASSERT_TRUE(counts[i] != count || image.pixels[i] == plain.pixels[i]);
  }
}

TEST_P(AdaptiveSampling, RaisingTheCapGivesTheSameAsStartingWithIt) {
  const Scene scene = still_life(200);
  EXPECT_TRUE(film_of(scene, 0.03f, {1, 16, 45, 48, 200}) == film_of(scene, 0.03f, {200}));
}

TEST_P(AdaptiveSampling, StopsNearTheErrorAskedFor) {
  // Each sample is 0 or 1 by an even chance, so n of them have a relative error of 1 / sqrt(n).
  Scene scene = facing(1, 4096);
  scene.settings.max_depth = 0;
  scene.add_shapes({card_at(0, append(scene.materials, {}))});
  scene.objects[0].shapes[0].appearance.alpha.value = 0.5f;
  for (const float noise : {0.1f, 0.05f}) {
    const Image image = develop(film_of(scene, noise, {4096})).image;
    double squares = 0;
    for (const Rgb& pixel : image.pixels) squares += square(pixel.x / 0.5 - 1);
    const double error = std::sqrt(squares / 256);
    EXPECT_LT(error, noise);
    EXPECT_GT(error, noise / 2);
    EXPECT_NEAR(mean(image).x, 0.5, 0.1 * noise);
  }
}

TEST_P(AdaptiveSampling, SeesNoiseThatIsOnlyInTheAlpha) {
  Scene scene = facing(1, 96);
  scene.settings.max_depth = 0;
  scene.settings.is_transparent = true;
  scene.media = {fog_cube({gray(0.7f), gray(0)})};
  EXPECT_EQ(sample_counts(film_of(scene, 0.01f, {96})).front(), 96U);
}

}  // namespace
}  // namespace sundog
