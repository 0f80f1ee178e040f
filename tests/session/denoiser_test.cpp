#include "session/output/denoiser.h"

#include "app/viewer/viewer_state.h"
#include "core/parallel.h"
#include "tests/support/device_test.h"
#include "tests/support/files.h"

namespace sundog {
namespace {

class Denoising : public DeviceTest {
 protected:
  void SetUp() override {
    if (const std::string missing = error_of(require_denoiser); !missing.empty()) GTEST_SKIP() << missing;
    DeviceTest::SetUp();
  }

  /// From the left: nothing, smoke that covers half, and a solid wall. The truth's colour is half of its alpha.
  static float true_alpha(int x) { return x < 16 ? 0 : x < 32 ? 0.5f : 1; }

  DeviceFrames noisy_bands(int height) const {
    Random random;
    std::vector<Rgb> colors, albedos, normals;
    std::vector<float> alphas;
    for (int i = 0; i < 48 * height; ++i) {
      const float alpha = true_alpha(i % 48), noise = 1 + random.direction().x / 2;
      alphas.push_back(alpha < 1 ? alpha * noise : 1);
      colors.push_back(gray(alpha * noise / 2));
      albedos.push_back(gray(alpha / 2));
      normals.push_back({0, 0, alpha});
    }
    DeviceFrames image(device().backend().make_memory(), 1, {.width = 48, .height = height});
    image.color = image.memory->copy(colors);
    image.alpha = image.memory->copy(alphas);
    image.passes.guide_albedo = image.memory->copy(albedos);
    image.passes.guide_normal = image.memory->copy(normals);
    return image;
  }

  static std::vector<Rgb> pixels_of(const DeviceFrames& image) { return image.read_film().image.pixels; }
};
SUNDOG_ON_EACH_DEVICE(Denoising);

TEST_P(Denoising, CleansColourAndAlphaAndLeavesEmptyAndSolidAlone) {
  const auto errors = [](const DevelopedFilm& film) {
    Vec2 sum{};
    for (size_t i = 0; i < film.alpha.size(); ++i) {
      const float alpha = true_alpha(static_cast<int>(i % 48));
      sum = sum + Vec2{square(film.image.pixels[i].y - alpha / 2), square(film.alpha[i] - alpha)};
    }
    return sum;
  };
  const DeviceFrames image = noisy_bands(32);
  const Vec2 before = errors(image.read_film());
  Denoiser(device()).denoise(image, true);
  const DevelopedFilm film = image.read_film();
  EXPECT_LT(errors(film).x, before.x / 5);
  EXPECT_LT(errors(film).y, before.y / 5);
  for (int x = 0; x < 16; ++x) {
    EXPECT_TRUE(is_black(film.image.at(x, 5)));
    EXPECT_EQ(film.alpha[film.image.index(x, 5)], 0);
    EXPECT_EQ(film.alpha[film.image.index(32 + x, 5)], 1);
  }
}

TEST_P(Denoising, DependsOnNeitherEarlierImagesNorThreads) {
  const DeviceFrames alone = noisy_bands(16);
  {
    const auto one_thread = limit_threads(1);
    Denoiser(device()).denoise(alone, true);
  }
  Denoiser shared(device());
  std::vector images{noisy_bands(16), noisy_bands(1), noisy_bands(16), noisy_bands(16)};
  images[2].passes = {};
  std::vector<std::jthread> threads;
  threads.reserve(images.size());
  for (const DeviceFrames& image : images) threads.emplace_back([&shared, &image] { shared.denoise(image, true); });
  threads.clear();
  EXPECT_TRUE(pixels_of(images[0]) == pixels_of(alone));
  EXPECT_TRUE(pixels_of(images[3]) == pixels_of(alone));
  EXPECT_FALSE(pixels_of(images[2]) == pixels_of(alone));
}

TEST_P(Denoising, AStoppedPreviewChangesNothing) {
  const DeviceFrames image = noisy_bands(16);
  Denoiser denoiser(Device({DeviceRequest::Kind::Cpu}), {}, Denoiser::Use::Preview);
  EXPECT_FALSE(denoiser.denoise(image, true, [] { return false; }));
  EXPECT_TRUE(pixels_of(image) == pixels_of(noisy_bands(16)));
  EXPECT_TRUE(denoiser.denoise(image, true));
  EXPECT_FALSE(pixels_of(image) == pixels_of(noisy_bands(16)));
}

TEST_P(Denoising, TheViewersSwitchKeepsTheSamples) {
  ViewerState session({{},
                       {.inputs = {"builtin:cornell"},
                        .render = {{"max-depth", "2"}},
                        .device = parse_device(GetParam()).value_or(DeviceRequest{})}},
                      {.denoises_motion = false});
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
  session.switch_denoiser(session.document.denoises, true);
  EXPECT_FALSE(converged() == raw);
  session.switch_denoiser(session.document.denoises, false);
  EXPECT_TRUE(converged() == raw);
  EXPECT_EQ(session.request(), request);

  // A moving picture is denoised once the library has started, and the one at rest is the true one again.
  session.switch_denoiser(session.document.denoises_motion, true);
  for (const Stopwatch stopwatch; !session.frame().is_denoised && stopwatch.seconds() < 60;) {
    ++session.document.settings.seed;
    session.update(24, 16, true);
    session.render_thread()->await_answer(10);
  }
  EXPECT_TRUE(session.frame().is_denoised);
  session.document.settings.seed = RenderSettings{}.seed;
  EXPECT_TRUE(converged() == raw);
}

}  // namespace
}  // namespace sundog
