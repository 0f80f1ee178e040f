// An image that gathers samples, a few at a time.
#pragma once

#include "renderer/scheduler.h"
#include "scene/flat_scene.h"

namespace sundog {

/// Its buffers are kept from one image to the next, as long as they are large enough. After any number of calls, the
/// same paths give the same bits.
class Accumulation {
 public:
  /// `batch_size` is the paths in one wavefront; 0 lets the device choose.
  explicit Accumulation(Backend& backend, uint32_t batch_size = 0)
      : backend_(backend), batch_size_(batch_size), pace_(backend) {}

  /// Starts an empty image. `view` is that of `scene` on this back end. Throws if the buffers do not fit.
  void restart(const FlatScene& scene, const SceneView& view, const Camera& camera, const RenderSettings& settings);
  /// Renders until each pixel has so many samples, or on_progress(share of them that was started) returns false.
  void render_to(uint32_t samples, const std::function<bool(double)>& on_progress = {});

  /// The mean of each pixel's samples, without the settings' sensitivity, into the back end's memory. Waits for it.
  void resolve(Span<Rgb> means);
  Image read_image();

  size_t pixels() const { return size_t{view_.width} * view_.height; }
  uint64_t paths() const { return paths_; }
  uint64_t rays() const { return rays_; }
  uint64_t nonfinite_samples();
  size_t device_bytes() const { return memory_ ? memory_->bytes() + filter_memory_->bytes() : 0; }
  /// What the linear image is to be multiplied by.
  float sensitivity() const { return sensitivity_; }

 private:
  void allocate(const RenderSettings& settings);

  Backend& backend_;
  uint32_t batch_size_;
  LaunchPace pace_;
  Camera camera_;
  std::unique_ptr<Memory> memory_, filter_memory_;
  FilmView film_;
  std::vector<Wavefront> waves_;
  uint32_t capacity_ = 0, wanted_capacity_ = 0, shadows_per_path_ = 0;  ///< No shadows means no queues.
  PixelFilter filter_{};
  FilterView filter_view_;
  RenderView view_;
  uint64_t paths_ = 0, rays_ = 0;
  float sensitivity_ = 1;
};

/// Throws, with the bytes needed and free, unless `needed` fit.
void require_room(const Backend& backend, size_t needed, std::string_view what);

}  // namespace sundog
