// What a single image, a turntable and a sequence have in common: the device, the sampling and the figures.
#pragma once

#include "app/jobs/film_file.h"
#include "app/starting_device.h"
#include "core/planned_outputs.h"
#include "session/render_session.h"

namespace sundog {

struct IdentifiedShot {
  Shot shot;
  Identity content;         ///< Empty unless a film will be written.
  std::vector<Path> files;  ///< That were read.
};

/// Runs `prepare`, and notes what it reads.
IdentifiedShot identify_shot(const RenderOptions& options, const std::function<Shot()>& prepare);

class RenderJob {
 public:
  /// Starts the device. Throws if the options cannot be met.
  explicit RenderJob(const RenderOptions& options);

  /// Notes an image that will be written, with the files of its passes.
  void plan_output(const Path& output, const RenderSettings& settings);
  /// Throws FileAtRisk if one of `inputs` is such a file, the checkpoint or that of --stats.
  void require_spared(std::span<const Path> inputs) const { outputs_.require_all_spared(inputs); }

  /// Throws if the device cannot be used.
  const Device& device() { return device_.get(); }
  /// Null unless the settings ask for one.
  Denoiser* denoiser(const RenderSettings& settings);

  /// Without a command and without a GPU, cuts the settings down to a preview.
  void fit_to_device(RenderSettings& settings);
  /// Commits the scene unless it is there, and starts an empty image.
  Accumulation& start(const Shot& shot);
  /// Renders what the image lacks of the samples [first, end), and calls `save` whenever a checkpoint is due. A stop
  /// signal or the time limit ends it early.
  void sample(uint32_t first, uint32_t end, const std::function<void()>& save);
  /// The whole samples that every pixel has had the chance of.
  uint32_t samples_reached() { return session_->film().samples(); }
  /// With its passes.
  DeviceFrames develop();

  /// Adds the image to the figures, and describes it for a message.
  std::string conclude(const Shot& shot);
  void write_stats(uint64_t failed_frames, uint64_t skipped_frames);

 private:
  void commit(const Shot& shot);

  const RenderOptions& options_;
  PlannedOutputs outputs_;
  StartingDevice device_;
  std::unique_ptr<RenderSession> session_;
  std::unique_ptr<Denoiser> denoiser_;
  std::optional<double> time_limit_;
  Stopwatch since_checkpoint_;
  RenderFigures sum_;
  size_t scene_bytes_ = 0, device_bytes_ = 0, output_bytes_ = 0;
  uint64_t frames_ = 0, held_paths_ = 0;
  bool was_guided_ = false, had_light_paths_ = false;
  int width_ = 0, height_ = 0;
  double load_seconds_ = 0, build_seconds_ = 0, buffers_seconds_ = 0;
};

/// An output without a place for the number gets one, unless it is a sequence's only frame.
Path frame_file(const RenderOptions& options, FrameRange range, int64_t frame);
ExitStatus render_turntable(const RenderOptions& options, uint32_t frames);
ExitStatus render_sequence(const RenderOptions& options, const FrameRange& range);

}  // namespace sundog
