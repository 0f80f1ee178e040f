// Tone maps a frame on the GPU that rendered it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "shaders/tone_map.h"

namespace sundog {

/// Its stream runs beside the renderer's, and ahead of it.
class GpuPresenter {
 public:
  explicit GpuPresenter(int gpu_index);
  GpuPresenter(const GpuPresenter&) = delete;
  GpuPresenter& operator=(const GpuPresenter&) = delete;
  ~GpuPresenter();

  /// Registers an RGBA8 texture of the current OpenGL context. Returns why not; empty if it worked.
  std::string attach(unsigned texture);
  /// Before the texture is reallocated or deleted.
  void detach();

  /// Later OpenGL calls see the result. The source must stay as it is until wait() returns.
  void write_to_texture(const DisplaySource& source);
  void wait();
  void write_to_host(const DisplaySource& source, std::vector<uint32_t>& pixels);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sundog
