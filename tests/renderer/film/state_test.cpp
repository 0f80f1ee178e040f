// A film that is saved, restored or joined from parts has the bits of one plain render.
#include <algorithm>

#include <fmt/ranges.h>

#include "tests/renderer/film/film_test.h"

namespace sundog {
namespace {

class FilmStates : public FilmTest {
 protected:
  static Scene with_every_plane(RenderMode mode, uint32_t samples) {
    Scene scene = still_life(samples);
    scene.settings.mode = mode;
    scene.settings.filter = find_named(pixel_filters, "mitchell").value_or(gaussian_filter);
    scene.settings.sensitivity = 1.7f;
    scene.settings.passes = {Pass::Alpha};
    scene.settings.ground = Ground{{0, -0.5, 0}};
    return scene;
  }

  static void expect_same(const DevelopedFilm& film, const RenderResult& plain) {
    const auto [ours, theirs] = std::ranges::mismatch(film.image.pixels, plain.image.pixels);
    EXPECT_TRUE(film.image.pixels == plain.image.pixels)
        << fmt::format("pixel {} is {::a} and not {::a}", ours - film.image.pixels.begin(),
                       std::array{ours->x, ours->y, ours->z}, std::array{theirs->x, theirs->y, theirs->z});
    EXPECT_TRUE(film.alpha == plain.alpha);
  }
};
SUNDOG_ON_EACH_DEVICE(FilmStates);

TEST_P(FilmStates, ResumesFromAnyMomentInEveryMode) {
  for (const auto& [name, mode] : render_modes) {
    for (const float noise : {0.0f, 0.05f}) {
      SCOPED_TRACE(fmt::format("{} with noise {}", name, noise));
      Scene scene = with_every_plane(mode, noise > 0 ? 70 : 6);
      scene.settings.noise = noise;
      const RenderSession first = make_session(scene);
      FilmState film = begin(first, scene).film().save();
      Random random;
      int stops = 0;
      for (bool is_done = false; !is_done; ++stops) {
        RenderSession image = begin(first, scene, static_cast<uint32_t>(100 + random.below(300)));
        image.film().restore(film);
        int calls_left = 1 + random.below(noise > 0 ? 20 : 2);
        image.refine(scene.settings.samples, [&](double) { return calls_left-- > 0; });
        film = image.film().save();
        EXPECT_TRUE(develop(film).image.pixels == image.develop().read_film().image.pixels);
        is_done = image.film().has_reached(scene.settings.samples);
      }
      const RenderResult plain = shoot(scene);
      EXPECT_GT(stops, 1);
      EXPECT_EQ(film.rays, plain.rays);
      expect_same(develop(film), plain);
    }
  }
}

TEST_P(FilmStates, PartsAddUpToTheWholeInEveryMode) {
  for (const auto& [name, mode] : render_modes) {
    SCOPED_TRACE(name);
    const Scene scene = with_every_plane(mode, 7);
    const RenderSession first = make_session(scene);
    FilmState whole = begin(first, scene).film().save();
    for (const auto& [start, end] : {std::pair(0U, 2U), {2U, 2U}, {2U, 3U}, {3U, 7U}}) {
      RenderSession part = begin(first, scene);
      part.film().start_at(start);
      part.refine(end);
      EXPECT_EQ(part.film().traced_paths(), (end - start) * part.film().pixels());
      append_film(whole, part.film().save());
    }
    RenderSession plain = begin(first, scene);
    plain.refine(7);
    for (const auto& [plane_name, plane] : film_planes)
      EXPECT_EQ(whole.plane(plane), plain.film().save().plane(plane)) << plane_name;
    expect_same(develop(whole), shoot(scene));
  }
}

/// A compiler that skips the rounding of a float gives a merged image other bits than a GPU does.
TEST(Developing, RoundsTheMeanBeforeItAddsTheBackdrop) {
  FilmState film{.width = 1, .height = 1, .end_path = 1};
  film.plane(FilmPlane::Coarse) = {1, 1, 1};
  film.plane(FilmPlane::Fine) = {1, 1, 1};
  film.plane(FilmPlane::GroundCoarse) = {0, 0, 0, 0, 0, 0, -1, -1, -1};
  film.plane(FilmPlane::GroundFine).resize(9);
  EXPECT_EQ(develop(film).image.pixels.front(), gray(0));
}

TEST_P(FilmStates, RefusesWhatDoesNotFit) {
  Scene scene = still_life(2);
  const RenderSession first = make_session(scene);
  RenderSession image = begin(first, scene);
  image.refine(2);
  FilmState film = image.film().save(), cut = film;
  EXPECT_THROW(append_film(film, image.film().save()), Error);
  cut.plane(FilmPlane::Coarse).pop_back();
  EXPECT_THROW(develop(cut), Error);
  scene.settings.noise = 0.1f;
  EXPECT_THROW(begin(first, scene).film().restore(film), Error);
  EXPECT_THROW(begin(first, scene).film().start_at(1), Error);
  scene.settings.noise = 0;
  std::swap(scene.settings.width, scene.settings.height);
  EXPECT_THROW(begin(first, scene).film().restore(film), Error);
}

TEST_P(FilmStates, ReusedBuffersKeepNothingOfTheLastImage) {
  Scene full = with_every_plane(RenderMode::PathTrace, 40), bare = still_life(3);
  full.settings.noise = 0.2f;
  const RenderSession first = make_session(full);
  RenderSession image = begin(first, full);
  const size_t bytes = image.device_bytes();
  for (Scene scene : {full, bare, full}) {
    image.restart(camera_in(scene), scene.settings);
    image.refine(scene.settings.samples);
    expect_same(image.develop().read_film(), shoot(scene));
    EXPECT_EQ(image.device_bytes(), bytes);
  }
}

}  // namespace
}  // namespace sundog
