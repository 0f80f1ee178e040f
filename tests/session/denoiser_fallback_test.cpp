#include "session/output/denoiser.h"
#include "tests/support/files.h"

namespace sundog {
namespace {

/// Ends the process with 0 if the CPU took over, and said so.
[[noreturn]] void denoise_on_a_failing_gpu() {
  setenv("SUNDOG_OIDN", SUNDOG_FAKE_DENOISER, 1);
  setenv("FAILING_DEVICES", "gpu", 1);
  Denoiser denoiser(0, [](const std::string& warning) { std::fputs(warning.c_str(), stderr); });
  Rendering rendering{.image = Image(2, 2)};
  rendering.image.at(0, 0) = gray(1);
  const bool began_on_gpu = denoiser.name().ends_with("GPU"), is_done = denoiser.denoise(rendering);
  std::_Exit(began_on_gpu && is_done && is_black(rendering.image.at(0, 0)) && denoiser.name().ends_with("CPU") ? 0 : 1);
}

TEST(DenoiserFallback, TheCpuTakesOverFromAGpuThatFails) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a fresh process, which has loaded no library yet
  EXPECT_EXIT(denoise_on_a_failing_gpu(), testing::ExitedWithCode(0), "out of luck; denoising on the CPU");
}

}  // namespace
}  // namespace sundog
