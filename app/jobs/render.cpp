// sundog render, and sundog without a command.
#include <csignal>

#include "app/jobs/checkpoint.h"
#include "app/jobs/launcher.h"
#include "app/jobs/render_job.h"
#include "app/jobs/stop_signals.h"
#include "session/output/video.h"

namespace sundog {
namespace {

/// A share of an image's samples is no image yet, so it goes to a film. That can be its own checkpoint.
RenderOptions with_part_name(RenderOptions options) {
  if (const auto& shard = options.shard) {
    const bool must_differ = shard->is_automatic || !is_film_name(options.output);
    options.output = shard_file(Path(options.output).replace_extension(".film"), *shard, must_differ);
  }
  if (options.resumes && options.checkpoint.empty()) options.checkpoint = options.output;
  follow_earlier_film(options);
  return options;
}

class StillRender {
 public:
  explicit StillRender(const RenderOptions& options)
      : options_(options), job_(options), is_part_(is_film_name(options.output)) {}

  ExitStatus run() {
    prepare();
    Accumulation& image = job_.start(shot_);
    const Shard& shard = film_.shard;
    const uint32_t first = first_sample_of(shard.index, shard.count, film_.samples),
                   end = first_sample_of(shard.index + 1, shard.count, film_.samples);
    if (const std::optional<Film> earlier = open_checkpoint(options_, film_)) {
      image.restore(earlier->state);
    } else {
      image.start_at(first);
    }
    job_.sample(first, end, [&] { save_checkpoint(image); });

    const bool is_stopped = stop_signal() != 0 && !image.has_reached(end);
    // The first part keeps the passes for the merge.
    const bool has_passes = !shot_.settings.passes.empty() || shot_.settings.denoises;
    if (!is_stopped && shard.index == 0 && has_passes && (is_part_ || !options_.checkpoint.empty()))
      film_.passes = developed_.emplace(job_.develop()).read_passes();
    if (!options_.checkpoint.empty()) save_checkpoint(image);
    // A job that is ended from outside leaves no image, which a script would take for a finished one.
    const bool has_output = is_part_ || !is_stopped || stop_signal() == SIGINT;
    ExitStatus status = ExitStatus::Done;
    try {
      if (has_output) write_output(image);
    } catch (const DenoiserFailure& failure) {
      say("sundog: error: {}", failure.what());
      status = ExitStatus::Failed;
    }
    const std::string summary = job_.conclude(shot_);
    if (has_output)
      tell(options_, "{} {}: {}.", is_stopped ? "Interrupted; wrote" : "Wrote", options_.output.string(), summary);
    if (is_stopped && !options_.checkpoint.empty())
      tell(options_, "Saved {}; --resume goes on from there.", options_.checkpoint.string());
    job_.write_stats(0, 0);
    return stop_status(status);
  }

 private:
  void prepare() {
    Warnings warnings;
    auto [shot, content, files] = identify_shot(options_, [&] { return prepare_shot(options_.request, warnings); });
    shot_ = std::move(shot);
    job_.plan_output(options_.output, shot_.settings);
    job_.require_spared(files);
    if (!is_part_) check_finishing(plan_finishing(options_, shot_, 0), options_.output, warnings);
    print_warnings(warnings);
    job_.fit_to_device(shot_.settings);
    film_ = {.shard = options_.shard.value_or(Shard{}),
             .samples = shot_.settings.samples,
             .finishing = plan_finishing(options_, shot_, shot_.settings.samples)};
    if (film_.shard.count > 1 && shot_.settings.noise > 0)
      fail("--shard cannot split one image's samples under --noise, where each depends on those before");
    if (is_part_ || !options_.checkpoint.empty())
      film_.identity = sample_identity(options_, shot_, std::move(content), job_.device().is_gpu());
    if (is_part_) protect_earlier_part(options_, film_);
    if (!is_part_) job_.denoiser(shot_.settings);
  }

  void save_checkpoint(Accumulation& image) {
    film_.state = image.save();
    write_film(options_.checkpoint, film_);
    film_.state = {};
  }

  void write_output(Accumulation& image) {
    if (is_part_) {
      if (options_.output == options_.checkpoint) return;
      film_.state = image.save();
      write_film(options_.output, film_);
      return;
    }
    print_warnings(finish_image(options_.output, developed_ ? *developed_ : job_.develop(),
                                plan_finishing(options_, shot_, job_.samples_reached()),
                                job_.denoiser(shot_.settings)));
  }

  const RenderOptions& options_;
  RenderJob job_;
  bool is_part_;
  Shot shot_;
  Film film_;
  std::optional<DeviceFrames> developed_;
};

/// The frames are files until they are all there, so a run can be resumed, and a failure of ffmpeg loses nothing.
ExitStatus render_video(RenderOptions options) {
  namespace fs = std::filesystem;
  const Path video = options.video = options.output, folder = frame_folder_of(video);
  require_video_writer(video);
  require_no_film(video);
  const double rate = options.request.load.model.frame_rate();
  if (options.turntable) options.request.load.model.frames_per_second.reset();
  options.output = folder / "####.png";
  std::error_code error;
  if (fs::create_directory(folder, error); error) throw WriteError(folder, error.value());
  const std::shared_ptr<void> unless_it_has_frames(nullptr, [&](void* /*none*/) { fs::remove(folder, error); });
  if (const ExitStatus status = run_render(options); status != ExitStatus::Done) {
    say("sundog: {} was not written. Its frames so far are in {}, and --resume goes on from them.", video.string(),
        folder.string());
    return status;
  }
  const FrameRange range = options.frames.value_or(FrameRange{0, options.turntable.value_or(1) - 1});
  std::vector<Path> frames;
  for (int64_t frame = range.first; frame <= range.last; frame += range.step)
    frames.push_back(frame_file(options, range, frame));
  Warnings warnings;
  write_video(video, frames, rate, warnings);
  print_warnings(warnings);
  fs::remove_all(folder, error);
  tell(options, "Wrote {}: {} frames at {:g} a second.", video.string(), frames.size(), rate);
  return ExitStatus::Done;
}

}  // namespace

ExitStatus run_render(const RenderOptions& options) {
  if (is_video_name(options.output)) return render_video(options);
  RenderOptions ranked = options;
  take_rank(ranked);
  if (const auto& shard = ranked.shard) ranked.checkpoint = shard_file(ranked.checkpoint, *shard, shard->is_automatic);
  ranked.request.images = ranked.asks_for_file ? ranked.turntable.value_or(1) : 0;
  ranked.request.is_turntable = ranked.turntable.has_value();
  if (ranked.frames || ranked.turntable) follow_earlier_film(ranked);
  if (ranked.frames) return render_sequence(ranked, *ranked.frames);
  if (ranked.turntable) return render_turntable(ranked, *ranked.turntable);
  const RenderOptions named = with_part_name(ranked);
  if (is_film_name(named.output)) {
    require_writable(named.output);
  } else {
    require_writable_outputs(named.output, named.request.render.values(), named.has_pass_files);
  }
  return StillRender(named).run();
}

}  // namespace sundog
