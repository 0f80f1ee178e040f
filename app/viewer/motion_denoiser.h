// Denoises the single sample of a moving picture, in the frame that shows it.
#pragma once

#include <future>

#include "session/output/denoiser.h"
#include "session/render_session.h"

namespace sundog {

class MotionDenoiser {
 public:
  /// The first call starts the library on another thread. It stays false, after one message, if the library is missing
  /// or cannot use the session's GPU.
  bool is_ready(const Device& device);
  /// The image is of that camera and those settings. A new size takes far longer than the last one does.
  void denoise(DeviceFrames image, RenderSession& session, const Camera& camera, RenderSettings settings);

 private:
  bool has_started_ = false;
  std::unique_ptr<Denoiser> denoiser_;
  std::future<std::unique_ptr<Denoiser>> starting_;
};

}  // namespace sundog
