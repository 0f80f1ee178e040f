// From a camera and settings to what the kernels read.
#pragma once

#include "renderer/backend.h"
#include "scene/flat/flat_scene.h"

namespace sundog {

/// Keeps the pixel filter's tables on the device from one image to the next.
class ViewMaker {
 public:
  explicit ViewMaker(Backend& backend) : backend_(backend) {}

  /// All but the film. Valid until the next call. Throws if a setting is out of range.
  RenderView make(const FlatScene& scene, const SceneView& view, const Camera& camera, const RenderSettings& settings);
  size_t device_bytes() const { return memory_ ? memory_->bytes() : 0; }

 private:
  Backend& backend_;
  std::unique_ptr<Memory> memory_;
  PixelFilter filter_{};
  FilterView filter_view_;
  float filter_gain_ = 1;
};

}  // namespace sundog
