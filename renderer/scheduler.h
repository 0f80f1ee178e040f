// Drives a wavefront: the same order of stages on either back end.
#pragma once

#include <functional>
#include <mutex>

#include "renderer/backend.h"

namespace sundog {

using BesideLastPaths = std::function<void(SideQueue&)>;

/// Hands out path numbers in order. Every path that is handed out gets finished, so a render that stops early has
/// rendered exactly the first started() of them.
class PathSource {
 public:
  struct Range {
    uint64_t first;
    uint32_t count;
  };

  /// Is given a queue whenever the last paths leave a GPU nearly idle.
  BesideLastPaths beside_last_paths;

  PathSource(uint64_t total, std::function<bool(double)> on_progress, uint64_t first = 0)
      : total_(total), next_(first), on_progress_(std::move(on_progress)) {}

  /// At most `wanted` numbers. Thread-safe.
  Range take(uint32_t wanted);
  uint64_t started() const { return next_; }

 private:
  std::mutex mutex_;
  uint64_t total_, next_;
  bool is_stopped_ = false;
  std::function<bool(double)> on_progress_;
};

/// Keeps a GPU's launches short whatever a ray costs, by bounding the paths in each. The image does not depend on that.
class LaunchPace {
 public:
  /// What all the launches of one bounce should take together: a twentieth of a display's watchdog.
  static constexpr double round_seconds = 0.1;

  /// Under a watchdog the first launch is small, since nothing is known of the scene yet.
  explicit LaunchPace(const Backend& backend);

  uint32_t limit() const { return limit_; }
  void record(uint32_t paths, double seconds);

 private:
  bool is_paced_;
  uint32_t least_, limit_;
};

/// Loads the code of the stages that the view needs.
void prepare_stages(Backend& backend, const RenderView& view);

/// Renders a flat mode, `batch` paths at a time. Returns the number of rays.
uint64_t run_inspection(Backend& backend, Memory& memory, const RenderView& view, uint32_t batch, PathSource& source,
                        LaunchPace& pace);
uint64_t run_inspection(Backend& backend, Memory& memory, const RenderView& view, uint32_t batch, PathSource& source);

/// Keeps the wavefront full from `source` until all paths have ended. Returns the number of rays.
uint64_t run_wavefront(Backend& backend, Memory& memory, const RenderView& view, Wavefront wave, PathSource& source,
                       LaunchPace& pace);
uint64_t run_wavefront(Backend& backend, Memory& memory, const RenderView& view, Wavefront wave, PathSource& source);

}  // namespace sundog
