// Denoises the viewer's image on a thread of its own, while its samples go on.
#pragma once

#include <atomic>
#include <future>

#include "session/output/finishing.h"
#include "session/render_session.h"

namespace sundog {

/// For one thread, but for has_result().
class LiveDenoiser {
 public:
  /// `on_done` is called from the other thread once has_result() is true.
  LiveDenoiser(Device device, std::function<void()> on_done);

  /// For a new image. What is being denoised is then of no use.
  void restart();
  /// Whether it is idle, and so many samples are the last or twice those that it had before.
  bool wants(uint32_t samples, uint32_t target) const;
  /// Renders the guides here if it has none, and denoises elsewhere. Both end soon after `goes_on` returns false.
  void start(DeviceFrames image, RenderSession& session, const Camera& camera, const RenderSettings& settings,
             float kept_share, const std::function<bool()>& goes_on);

  bool has_result() const { return has_result_; }
  /// Nothing unless one of this image is ready. Throws what denoising threw.
  std::optional<DeviceFrames> take();

 private:
  bool render_guides(RenderSession& session, Camera camera, RenderSettings settings,
                     const std::function<bool()>& goes_on);

  Device device_;
  std::function<void()> on_done_;
  DeviceFrames guides_;
  uint32_t started_samples_ = 0;
  std::unique_ptr<Denoiser> denoiser_;
  std::atomic<bool> has_result_ = false;
  std::future<std::optional<DeviceFrames>> job_;  ///< Last, so that its thread ends before the rest does.
};

}  // namespace sundog
