#include "session/output/denoiser.h"

#include "app/viewer/viewer_state.h"
#include "core/parallel.h"
#include "tests/support/files.h"

namespace sundog {
namespace {

class Denoising : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string missing = error_of(require_denoiser); !missing.empty()) GTEST_SKIP() << missing;
  }

  /// From the left: nothing, smoke that covers half, and a solid wall. The truth's colour is half of its alpha.
  static float true_alpha(int x) { return x < 16 ? 0 : x < 32 ? 0.5f : 1; }

  static Rendering noisy_bands(int height) {
    Random random;
    Rendering rendering{.image = {48, height}, .guide_albedo = {48, height}, .guide_normal = {48, height}};
    for (size_t i = 0; i < rendering.image.pixels.size(); ++i) {
      const float alpha = true_alpha(static_cast<int>(i % 48)), noise = 1 + random.direction().x / 2;
      rendering.alpha.push_back(alpha < 1 ? alpha * noise : 1);
      rendering.image.pixels[i] = gray(alpha * noise / 2);
      rendering.guide_albedo.pixels[i] = gray(alpha / 2);
      rendering.guide_normal.pixels[i] = {0, 0, alpha};
    }
    return rendering;
  }
};

TEST_F(Denoising, CleansColourAndAlphaAndLeavesEmptyAndSolidAlone) {
  const auto errors = [](const Rendering& rendering) {
    Vec2 sum{};
    for (size_t i = 0; i < rendering.alpha.size(); ++i) {
      const float alpha = true_alpha(static_cast<int>(i % 48));
      sum = sum + Vec2{square(rendering.image.pixels[i].y - alpha / 2), square(rendering.alpha[i] - alpha)};
    }
    return sum;
  };
  Rendering rendering = noisy_bands(32);
  const Vec2 before = errors(rendering);
  Denoiser().denoise(rendering);
  EXPECT_LT(errors(rendering).x, before.x / 5);
  EXPECT_LT(errors(rendering).y, before.y / 5);
  for (int x = 0; x < 16; ++x) {
    EXPECT_TRUE(is_black(rendering.image.at(x, 5)));
    EXPECT_EQ(rendering.alpha[rendering.image.index(x, 5)], 0);
    EXPECT_EQ(rendering.alpha[rendering.image.index(32 + x, 5)], 1);
  }
}

TEST_F(Denoising, DependsOnNeitherEarlierImagesNorThreads) {
  Rendering alone = noisy_bands(16);
  {
    const auto one_thread = limit_threads(1);
    Denoiser().denoise(alone);
  }
  Denoiser shared;
  std::vector renderings{noisy_bands(16), noisy_bands(1), noisy_bands(16), noisy_bands(16)};
  renderings[2].guide_albedo = {};
  std::vector<std::jthread> threads;
  threads.reserve(renderings.size());
  for (Rendering& rendering : renderings) threads.emplace_back([&shared, &rendering] { shared.denoise(rendering); });
  threads.clear();
  EXPECT_TRUE(renderings[0].image.pixels == alone.image.pixels);
  EXPECT_TRUE(renderings[3].image.pixels == alone.image.pixels);
  EXPECT_FALSE(renderings[2].image.pixels == alone.image.pixels);
}

TEST_F(Denoising, AStoppedPreviewChangesNothing) {
  Rendering rendering = noisy_bands(16);
  Denoiser denoiser(std::nullopt, {}, Denoiser::Use::Preview);
  EXPECT_FALSE(denoiser.denoise(rendering, [] { return false; }));
  EXPECT_TRUE(rendering.image.pixels == noisy_bands(16).image.pixels);
  EXPECT_TRUE(denoiser.denoise(rendering));
}

TEST_F(Denoising, TheViewersSwitchKeepsTheSamples) {
  ViewerState session(
      {{}, {.inputs = {"builtin:cornell"}, .render = {{"max-depth", "2"}}, .device = {DeviceRequest::Kind::Cpu}}},
      [] {});
  const auto converged = [&session] {
    const Stopwatch stopwatch;
    do {
      session.document.settings.samples = 3;
      session.update(24, 16, false);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } while (!session.is_converged() && stopwatch.seconds() < 60);
    EXPECT_TRUE(session.is_converged()) << session.error;
    return session.render_thread()->frame().image.read_film().image.pixels;
  };
  const std::vector<Rgb> raw = converged();
  const uint64_t request = session.request();
  session.switch_denoiser(true);
  EXPECT_FALSE(converged() == raw);
  session.switch_denoiser(false);
  EXPECT_TRUE(converged() == raw);
  EXPECT_EQ(session.request(), request);
}

}  // namespace
}  // namespace sundog
