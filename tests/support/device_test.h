// Runs each test on the CPU and on the GPU.
#pragma once

#include "tests/support/gpu_guard.h"
#include "tests/support/numbers.h"
#include "tests/support/rendering.h"

namespace sundog {

class DeviceTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cpu") return;
    if (const auto reason = reason_to_skip([&] { device_ = Device({DeviceRequest::Kind::Cuda}); }))
      GTEST_SKIP() << *reason;
  }

  RenderSession make_session(const Scene& scene, uint32_t batch_size = 0) {
    return session_of(scene, warnings, device_, batch_size);
  }

  const Device& device() const { return device_; }

  /// Also checks that no sample was NaN or infinite.
  RenderResult shoot(const Scene& scene, uint32_t batch_size = 0) {
    RenderSession session = make_session(scene, batch_size);
    RenderResult result = render_one(session, camera_or_default(scene), scene.settings);
    EXPECT_EQ(result.nonfinite_samples, 0U);
    return result;
  }
  Image render(const Scene& scene, uint32_t batch_size = 0) { return shoot(scene, batch_size).image; }

  static Rgb mean(const Image& image) {
    Vec3d total{};
    for (const Rgb& pixel : image.pixels) total += pixel.as<double>();
    return (total / static_cast<double>(image.pixels.size())).as<float>();
  }

  /// An empty scene whose camera looks from `eye` at the origin.
  static Scene stage(Vec3d eye, double fov_degrees, uint32_t samples) {
    return {.camera = Camera{.is_placed = true, .eye = eye, .fov_degrees = fov_degrees},
            .settings = {
                .width = 16, .height = 16, .samples = samples, .max_depth = 512, .filter = pixel_filters[0].value}};
  }

  Warnings warnings;

 private:
  Device device_{{DeviceRequest::Kind::Cpu}};
};

#define SUNDOG_ON_EACH_DEVICE(Suite) \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("cpu", "cuda"), [](const auto& test) { return test.param; })

}  // namespace sundog
