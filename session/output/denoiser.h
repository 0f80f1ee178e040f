// Denoising with Open Image Denoise 2, which is loaded only when it is asked for.
#pragma once

#include <memory>
#include <mutex>

#include "renderer/device.h"
#include "renderer/device_frames.h"

namespace sundog {

/// Throws, saying how to get the library, unless it can be loaded. Some versions of it start CUDA as they load.
void require_denoiser();

/// Keeps its filter and buffers from image to image. Threads may share one, and then take turns.
class Denoiser {
 public:
  /// A preview takes a fraction of the time, and can be stopped. Motion takes less still.
  enum class Use : uint8_t { Final, Preview, Motion };
  using Warn = std::function<void(const std::string&)>;

  /// For images in that device's memory. It runs there if the library can, and otherwise on the CPU. Throws as
  /// require_denoiser() does. If the GPU fails later on, `warn` is told, and the CPU takes over.
  explicit Denoiser(const Device& device, Warn warn = {}, Use use = Use::Final);
  Denoiser(const Denoiser&) = delete;
  Denoiser& operator=(const Denoiser&) = delete;
  ~Denoiser();

  /// Such as "Open Image Denoise 2.5.1 on the CPU".
  std::string name() const;
  /// The same without the processor.
  std::string library() const;
  bool is_on_gpu() const;

  /// Replaces the colour of one image and, if it `is_cut_out`, its alpha. The passes stay as they are. The same
  /// library, kind of device and image give the same bits. A preview asks `goes_on` from time to time, on any thread;
  /// if that says no, nothing changes and the result is false. Nor does anything change if it throws. The `kept_share`
  /// of the noisy image stays in the result.
  bool denoise(const DeviceFrames& image, bool is_cut_out, const std::function<bool()>& goes_on = {},
               float kept_share = 0);

 private:
  class State;
  Warn warn_;
  Use use_;
  mutable std::mutex mutex_;
  std::unique_ptr<State> state_;
};

}  // namespace sundog
