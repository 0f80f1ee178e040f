// From a camera and settings to what the kernels read.
#pragma once

#include "renderer/backend.h"
#include "renderer/device_scene.h"

namespace sundog {

/// Keeps the pixel filter's tables and the cameras on the device.
class ViewMaker {
 public:
  explicit ViewMaker(Backend& backend) : backend_(backend) {}

  /// All but the film. Valid until the next call. Throws if a setting is out of range.
  RenderView make(const DeviceScene& scene, std::span<const Camera> cameras, const RenderSettings& settings);
  size_t device_bytes() const { return memory_ ? memory_->bytes() : 0; }

 private:
  EnvironmentView blurred_environment(const DeviceScene& scene, double degrees);
  void add_effects(const DeviceScene& scene, const RenderSettings& settings, RenderView& view);
  void add_motion(const DeviceScene& scene, std::span<const Camera> cameras, const RenderSettings& settings,
                  RenderView& view);

  Backend& backend_;
  std::unique_ptr<Memory> memory_, camera_memory_;
  PixelFilter filter_{};
  FilterView filter_view_;
  float filter_gain_ = 1;
  std::pair<std::shared_ptr<const EnvironmentMap>, double> blurred_for_;
  std::unique_ptr<Memory> blurred_memory_;
  EnvironmentView blurred_;
  std::unique_ptr<Memory> spectral_memory_;
  Wavelengths wavelengths_;
};

}  // namespace sundog
