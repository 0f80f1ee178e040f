// An image that gathers samples, a few at a time.
#pragma once

#include "renderer/device_frames.h"
#include "renderer/film_buffers.h"
#include "renderer/guiding/guide.h"
#include "renderer/render_view.h"
#include "renderer/scheduler.h"

namespace sundog {

/// Its buffers are kept from one image to the next, as long as they are large enough. After any number of calls, the
/// same paths give the same bits.
class Accumulation {
 public:
  /// `batch_size` is the paths in one wavefront; 0 lets the device choose.
  explicit Accumulation(Backend& backend, uint32_t batch_size = 0)
      : backend_(backend), batch_size_(batch_size), pace_(backend), views_(backend), guide_(backend) {}

  /// Starts an empty image for each camera. Several cannot be adaptive, guided, in a flat mode, saved or restored. The
  /// scene must outlive the image. `keeps_guide` is as in Guide::restart(). Throws if the buffers do not fit.
  void restart(const DeviceScene& scene, std::span<const Camera> cameras, const RenderSettings& settings,
               bool keeps_guide = false);
  /// Right after restart(): leaves out the samples before this one, for a part of an image. Throws if it is adaptive.
  void start_at(uint32_t sample);
  /// After restart() with the scene, camera and settings that the film was made with. Throws if its size or planes are
  /// not those of the settings.
  void restore(const FilmState& film);
  FilmState save();

  /// Renders the samples before number `samples`, or until on_progress(share of them that was started) returns false.
  /// No path is then under way, so the film can be saved and the call made again.
  void render_to(uint32_t samples, const std::function<bool(double)>& on_progress = {},
                 const BesideLastPaths& beside = {});
  bool has_reached(uint32_t samples) const { return paths_ >= pixels() * samples; }

  /// The mean of each pixel's samples, and its alpha if the settings have one. Waits for it.
  void resolve(const DeviceFrames& frames);

  const RenderView& view() const { return view_; }
  size_t pixels() const { return view_.film_pixels(); }
  /// The whole samples that every pixel has had the chance of.
  uint32_t samples() const { return static_cast<uint32_t>(paths_ / pixels()); }
  /// The next path number. It counts those that start_at() and adaptive sampling passed over.
  uint64_t paths() const { return paths_; }
  /// The paths that the film holds.
  uint64_t traced_paths() const;
  uint64_t rays() const { return rays_; }
  uint64_t nonfinite_samples();
  size_t device_bytes() const { return memory_ ? memory_->bytes() + views_.device_bytes() + guide_.device_bytes() : 0; }
  const Guide& guide() const { return guide_; }

 private:
  /// Returns the film, empty.
  FilmView allocate(const RenderSettings& settings);
  Span<int64_t> plane(FilmPlane which) const;
  /// Runs the numbers [first, end) of the view's running pixels, or as many as are started.
  TracedPaths run(const RenderView& view, uint64_t first, uint64_t end,
                  const std::function<bool(double)>& on_progress = {}, const BesideLastPaths& beside = {});
  /// The same for the image's own path numbers, up to a sample.
  void run_to(uint32_t samples, const std::function<bool(double)>& on_progress, const BesideLastPaths& beside);
  void add_light_paths(uint64_t first);
  void stop_quiet_pixels();
  void list_running_pixels();

  Backend& backend_;
  uint32_t batch_size_;
  LaunchPace pace_;
  Camera camera_;  ///< The first.
  ViewMaker views_;
  Guide guide_;
  std::unique_ptr<Memory> memory_;
  FilmBuffers buffers_;
  std::vector<Wavefront> waves_;
  uint32_t capacity_ = 0, wanted_capacity_ = 0, shadows_per_path_ = 0;  ///< No shadows means no queues.
  bool has_notes_ = false;
  RenderView view_;
  uint64_t paths_ = 0, rays_ = 0;
  float noise_ = 0;
  std::vector<int64_t> stops_;    ///< The host's copy of the film's.
  std::vector<uint32_t> places_;  ///< And of the view's.
};

}  // namespace sundog
