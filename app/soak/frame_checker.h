// Renders a frame with the checked kernels, and says what is wrong with it.
#pragma once

#include "app/soak/edit_schedule.h"
#include "app/soak/probes.h"
#include "app/soak/schedule.h"
#include "session/render_session.h"

namespace sundog {

struct SoakScene {
  /// `scene` is what the shot was made of.
  SoakScene(std::string name, Scene scene, const Shot& shot, const SceneRequest& request, const Device& device,
            CheckedBackend& checked);

  std::shared_ptr<const DeviceScene> as_loaded;
  Schedule schedule;
  EditSchedule edits;
  Probes probes;
};

/// Where two images of one size first differ in any bit.
std::optional<Fault> compare_bits(const Image& image, const Image& expected, FaultKind kind, std::string_view story);

class FrameChecker {
 public:
  struct Result {
    std::optional<Fault> fault;
    uint64_t rays = 0, brute_force_rays = 0, dense_walk_rays = 0;
    double seconds = 0, longest_launch = 0;  ///< Of the checked render.
    bool was_compared = false;               ///< With the kernels that renders use.
  };

  /// Usual compares the two builds in some frames, by their seed; Compare and Replay always do.
  enum class Effort : uint8_t { RenderOnly, Usual, Compare, Replay };

  FrameChecker(const Device& plain, CheckedBackend& checked, Heartbeat heartbeat)
      : plain_(plain.backend()), checked_(checked), heartbeat_(std::move(heartbeat)), editor_(plain) {}

  Result check(SoakScene& scene, const SoakFrame& frame, Effort effort);
  /// Of the last frame.
  Image image() { return last_ != nullptr ? last_->develop().read_film().image : Image(); }
  /// Frees all buffers, so that memory can be measured in the same state each time.
  void release();

 private:
  RenderSession& render(Backend& backend, std::shared_ptr<const DeviceScene> scene, const SoakFrame& frame);
  /// Makes `editor_` hold the scene of that edit.
  void commit_edit(SoakScene& scene, uint64_t edit);
  std::optional<Fault> check_edit(SoakScene& scene, const SoakFrame& frame);

  Backend& plain_;
  CheckedBackend& checked_;
  Heartbeat heartbeat_;
  /// Each back end and family of modes keeps its own buffers, which take longer to allocate than a frame to render.
  std::map<std::pair<Backend*, RenderMode>, RenderSession> sessions_;
  RenderSession* last_ = nullptr;
  RenderSession editor_;
  std::pair<const SoakScene*, uint64_t> edited_{};  ///< What that holds.
};

}  // namespace sundog
