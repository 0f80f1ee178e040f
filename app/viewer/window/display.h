// Puts the renderer's frames on the screen.
#pragma once

#include "app/viewer/render_thread.h"
#include "app/viewer/window/gpu_presenter.h"

namespace sundog {

/// Needs a current OpenGL context for all of its life.
class Display {
 public:
  explicit Display(bool allows_interop);
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display();

  /// Tone maps the frame into the texture, unless it is there already. Its pixels must stay until release() returns.
  void take(const RenderedFrame& frame, const RenderSettings& settings, const Device& device);
  void release() {
    if (gpu_) gpu_->wait();
  }
  /// Into a rectangle of the framebuffer, whose y runs upward.
  void draw(int x, int y, int width, int height) const;

  /// The pixels of the last frame, as the texture holds them.
  std::vector<uint32_t> read_back() const;

  bool uses_interop() const { return gpu_ && copy_reason_.empty(); }
  std::string route() const { return uses_interop() ? "CUDA-OpenGL interop" : "Host copy, because " + copy_reason_; }
  uint64_t serial() const { return serial_; }

 private:
  void reserve(int width, int height);
  void fall_back(const std::string& reason);

  bool allows_interop_;
  unsigned program_ = 0, vertices_ = 0, texture_ = 0;
  int texture_width_ = 0, texture_height_ = 0;
  std::unique_ptr<GpuPresenter> gpu_;
  std::string copy_reason_;
  std::vector<uint32_t> pixels_;
  uint64_t serial_ = 0;
  DisplaySource shown_;
};

}  // namespace sundog
