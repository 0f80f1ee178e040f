// Renders a frame with the checked kernels, and says what is wrong with it.
#pragma once

#include "app/soak/probes.h"
#include "app/soak/schedule.h"
#include "renderer/accumulation.h"

namespace sundog {

struct SoakScene {
  SoakScene(std::string name, const Shot& shot, const SceneRequest& request, const Device& device,
            CheckedBackend& checked);

  Schedule schedule;
  Renderer renderer;
  Probes probes;
};

/// Where two images of one size first differ in any bit.
std::optional<Fault> compare_bits(const Image& image, const Image& expected, FaultKind kind, std::string_view story);

class FrameChecker {
 public:
  struct Result {
    std::optional<Fault> fault;
    uint64_t rays = 0;
    double seconds = 0, longest_launch = 0;  ///< Of the checked render.
    bool was_compared = false;               ///< With the kernels that renders use.
  };

  /// Usual compares the two builds in some frames, by their seed; Compare and Replay always do.
  enum class Effort : uint8_t { RenderOnly, Usual, Compare, Replay };

  FrameChecker(Backend& plain, CheckedBackend& checked, Heartbeat heartbeat)
      : plain_(plain), checked_(checked), heartbeat_(std::move(heartbeat)) {}

  Result check(SoakScene& scene, const SoakFrame& frame, Effort effort);
  /// Of the last frame.
  Image image() { return last_->read_image(); }
  /// Frees all buffers, so that memory can be measured in the same state each time.
  void release() { images_.clear(); }

 private:
  Accumulation& render(Backend& backend, const SoakScene& scene, const SoakFrame& frame);

  Backend& plain_;
  CheckedBackend& checked_;
  Heartbeat heartbeat_;
  /// Each back end and family of modes keeps its own buffers, which take longer to allocate than a frame to render.
  std::map<std::pair<Backend*, RenderMode>, Accumulation> images_;
  Accumulation* last_ = nullptr;
};

}  // namespace sundog
