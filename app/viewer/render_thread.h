// Renders whatever was asked for last, so that the interface never waits for a sample.
#pragma once

#include <condition_variable>
#include <thread>

#include "app/viewer/live_denoiser.h"
#include "app/viewer/loader.h"
#include "app/viewer/motion_denoiser.h"
#include "app/viewer/motion_scale.h"
#include "core/stopwatch.h"
#include "shaders/tone_map.h"

namespace sundog {

/// An image in the device's memory.
struct RenderedFrame {
  uint64_t serial = 0;   ///< Rises with each image.
  uint64_t request = 0;  ///< The one that it answers.
  DeviceFrames image;
  bool is_reduced = false;  ///< Smaller than was asked for, to keep up with a moving camera.
  uint32_t samples = 0;
  double rays_per_second = 0;
  size_t device_bytes = 0;
  uint64_t nonfinite_samples = 0;
  std::shared_ptr<const DeviceScene> scene;
  std::shared_ptr<const Assembly> assembly;  ///< That the scene was made from.
  std::optional<Ground> ground;
  bool is_denoised = false;
  DisplaySource shown;  ///< Of `image`.
};

class RenderThread {
 public:
  /// `wake` is called from the thread after each new frame or error. A GPU has `answer_seconds` for a moving picture.
  RenderThread(const Device& device, std::function<void()> wake, double answer_seconds);
  RenderThread(const RenderThread&) = delete;
  RenderThread& operator=(const RenderThread&) = delete;
  ~RenderThread();

  /// Returns the number of the request, which stays the same unless the image has to start again.
  uint64_t submit(const std::shared_ptr<LoadedScene>& scene, const std::shared_ptr<const Assembly>& assembly,
                  const Document& document);
  /// Waits, up to so long, for the first frame of the last request.
  void await_answer(double seconds);
  /// Lets the thread go on. It holds back after a first frame, so that the display has the GPU to itself.
  void frame_was_shown();
  void set_paused(bool is_paused);

  RenderedFrame frame();
  /// Why the last request cannot be rendered; otherwise empty.
  std::string error();

 private:
  struct Request {
    std::shared_ptr<LoadedScene> scene;
    std::shared_ptr<const Assembly> assembly;
    Document document;
    std::string edits, sampling;
    uint64_t number = 0;

    bool may_denoise() const { return document.denoises || document.denoises_motion; }
  };

  void run();
  bool has_work() const;
  void answer(const Request& request);
  void refine(const Request& request);
  void apply_edits(const Request& request);
  void start_image(const Request& request, double scale);
  bool denoises_motion(const Request& request);
  void follow_denoiser(const Request& request);
  /// Shows the samples so far, or `denoised` in their place.
  void publish(const Request& request, const std::optional<DeviceFrames>& denoised = std::nullopt);

  std::function<void()> wake_;

  std::mutex mutex_;  ///< For the members down to the next one.
  std::condition_variable changed_;
  Request request_;
  std::string error_;
  uint64_t answered_ = 0;
  uint32_t samples_done_ = 0;
  bool is_stopping_ = false, is_paused_ = false, is_shown_ = true;
  bool has_followed_denoiser_ = true;  ///< Since the image or the switch changed.
  std::atomic<uint64_t> latest_ = 0;
  std::atomic<bool> denoises_ = false;

  std::mutex frame_mutex_;
  RenderedFrame frame_;

  // The thread's own.
  RenderSession session_;
  std::shared_ptr<LoadedScene> scene_;
  std::shared_ptr<const Assembly> assembly_;
  std::string applied_edits_;
  Camera started_camera_;
  RenderSettings started_;
  Background backdrop_;  ///< The last, whose file is read again only for another size.
  bool is_reduced_ = false;
  MotionScale motion_scale_;
  double sample_cost_ = 0, denoising_cost_ = 0;  ///< Seconds a path, and a pixel.
  size_t denoised_pixels_ = 0;
  double rays_per_second_ = 0;
  Stopwatch since_answer_;
  bool shows_denoised_ = false;
  MotionDenoiser motion_denoiser_;
  LiveDenoiser denoiser_;
  std::thread thread_;
};

}  // namespace sundog
