// Runs the renderer's own tracing stages on rays that the host chooses.
#pragma once

#include <span>

#include "renderer/backend.h"

namespace sundog {

class RayBatch {
 public:
  RayBatch(Backend& backend, uint32_t capacity);

  /// Their t_min is ignored.
  void set_rays(std::span<const Ray> rays);
  /// Stage::Trace or Stage::TraceShadows. Returns the seconds.
  double trace(Stage stage, const SceneView& scene);
  std::vector<Hit> closest() { return memory_->read(Span{wave_.hits.data, count_}); }
  std::vector<uint8_t> any() { return memory_->read(Span{wave_.shadows.blocked.data, count_}); }

 private:
  Backend& backend_;
  std::unique_ptr<Memory> memory_;
  Wavefront wave_;
  uint32_t count_ = 0;
};

}  // namespace sundog
