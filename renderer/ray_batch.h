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

/// Answers for a batch of rays, each with the time that the device took for it.
struct TraceResult {
  std::vector<Hit> closest;
  std::vector<uint8_t> any;
  double closest_seconds = 0, any_seconds = 0;
};

/// The rays are in the flat scene's coordinates, and their t_min is ignored. The times are the medians of `repeats`
/// runs.
TraceResult trace_rays(Backend& backend, const SceneView& scene, std::span<const Ray> rays, int repeats = 1);

}  // namespace sundog
