#include "renderer/backend.h"
#include "session/output/denoiser.h"
#include "tests/support/files.h"

namespace sundog {
namespace {

/// Host memory that passes for a GPU's.
class PretendedGpu final : public Backend {
 public:
  std::string name() const override { return "no GPU"; }
  bool is_gpu() const override { return true; }
  std::unique_ptr<Memory> make_memory() override { return std::make_unique<HostMemory>(); }
  size_t free_bytes() const override { return 0; }
  size_t wavefront_count() const override { return 0; }
  uint32_t preferred_capacity() const override { return 0; }
  void run(Stage /*stage*/, const RenderView& /*view*/, const Wavefront& /*wave*/, uint32_t /*count*/) override {}
  double run_timed(Stage /*stage*/, const RenderView& /*view*/, const Wavefront& /*wave*/,
                   uint32_t /*count*/) override {
    return 0;
  }
  void resolve(const RenderView& /*view*/, uint64_t /*paths*/, Span<Rgb> /*image*/) override {}
  void help_denoise(const DenoisingJob& /*job*/, size_t /*count*/) override {}
};

/// Ends the process with 0 if the CPU took over, and said so.
[[noreturn]] void denoise_on_a_failing_gpu() {
  setenv("SUNDOG_OIDN", SUNDOG_FAKE_DENOISER, 1);
  setenv("FAILING_DEVICES", "gpu", 1);
  PretendedGpu gpu;
  Denoiser denoiser(Device{gpu}, [](const std::string& warning) { std::fputs(warning.c_str(), stderr); });
  const DeviceFrames image = host_frames({Image(2, 2)}, {});
  image.color[0] = gray(1);
  const bool began_on_gpu = denoiser.name().ends_with("GPU"), is_done = denoiser.denoise(image, false);
  std::_Exit(began_on_gpu && is_done && is_black(image.color[0]) && denoiser.name().ends_with("CPU") ? 0 : 1);
}

TEST(DenoiserFallback, TheCpuTakesOverFromAGpuThatFails) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a fresh process, which has loaded no library yet
  EXPECT_EXIT(denoise_on_a_failing_gpu(), testing::ExitedWithCode(0), "out of luck; denoising on the CPU");
}

}  // namespace
}  // namespace sundog
