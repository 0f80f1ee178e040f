#include "app/jobs/render_job.h"

#include <utility>

#include "app/jobs/checkpoint.h"
#include "app/jobs/stop_signals.h"
#include "app/messages.h"
#include "app/process_memory.h"
#include "app/progress.h"
#include "core/read_log.h"
#include "formats/json_output.h"

namespace sundog {
namespace {

/// Without a command and without a GPU, a render is cut down to this, so that a first try takes under a minute.
constexpr double preview_pixels = 640 * 360, preview_seconds = 45;
constexpr uint32_t preview_samples = 48;

bool writes_film(const RenderOptions& options) { return !options.checkpoint.empty() || is_film_name(options.output); }

double count_over(uint64_t count, double divisor) { return divisor > 0 ? static_cast<double>(count) / divisor : 0; }

}  // namespace

IdentifiedShot identify_shot(const RenderOptions& options, const std::function<Shot()>& prepare) {
  const ReadLog log;
  IdentifiedShot result{prepare()};
  result.files = log.files();
  if (writes_film(options)) result.content = content_identity(options, result.shot, log.files(Reader::Sundog));
  return result;
}

RenderJob::RenderJob(const RenderOptions& options)
    : options_(options),
      outputs_{options.stats, options.checkpoint, options.poses, options.video},
      device_(options),
      time_limit_(options.request.seconds) {
  require_spared(options.request.named_files());
  require_no_film(options.stats);
  require_no_film(options.poses);
  if (!options.poses.empty()) require_writable(options.poses);
  if (!options.stats.empty()) require_writable(options.stats);
  if (!options.checkpoint.empty()) require_writable(options.checkpoint);
  if (is_film_name(options.output)) return;
  if (options.request.render.values().denoises) require_denoiser();
  warn_of_idle_exposure(options.request.render, options.output);
}

void RenderJob::plan_output(const Path& output, const RenderSettings& settings) {
  if (is_film_name(output)) return outputs_.add(output);
  for (const Path& file : output_files(output, settings, options_.has_pass_files)) {
    if (is_same_file(file, options_.stats) || is_same_file(file, options_.checkpoint) ||
        is_same_file(file, options_.poses))
      throw FileAtRisk(file.string() + ": an image goes there, so --stats, --poses and --checkpoint need other names");
    require_no_film(file);
    outputs_.add(file);
  }
}

Denoiser* RenderJob::denoiser(const RenderSettings& settings) {
  if (!denoiser_ && settings.denoises) {
    denoiser_ = std::make_unique<Denoiser>(device(), print_warning);
    tell(options_, "Denoising with {}.", denoiser_->name());
  }
  return denoiser_.get();
}

void RenderJob::fit_to_device(RenderSettings& settings) {
  const SceneRequest& request = options_.request;
  if (device().is_gpu() || !options_.is_preview || request.size() || request.render.has(&RenderSettings::samples) ||
      request.seconds || options_.shard || writes_film(options_))
    return;
  const double scale = min(std::sqrt(preview_pixels / settings.width / settings.height), 1.0);
  settings.width = max(static_cast<int>(std::lround(settings.width * scale)), 1);
  settings.height = max(static_cast<int>(std::lround(settings.height * scale)), 1);
  settings.samples = min(settings.samples, preview_samples);
  tell(options_, "On the CPU this is a preview of {}x{} at {} samples; --size and --spp ask for more.", settings.width,
       settings.height, settings.samples);
  time_limit_ = preview_seconds;
}

void RenderJob::commit(const Shot& shot) {
  if (!session_) session_ = std::make_unique<RenderSession>(device());
  if (session_->scene() && &session_->scene()->flat() == shot.scene.get()) return;
  const Stopwatch upload;
  try {
    session_->commit(shot.scene);
  } catch (const OutOfDeviceMemory&) {  // two frames need not fit at once
    session_->commit(std::shared_ptr<const DeviceScene>());
    session_->commit(shot.scene);
  }
  load_seconds_ += shot.load_seconds;
  build_seconds_ += shot.build_seconds + upload.seconds();
}

Accumulation& RenderJob::start(const Shot& shot) {
  commit(shot);
  const Stopwatch stopwatch;
  session_->restart(shot.camera, shot.settings);
  buffers_seconds_ += stopwatch.seconds();
  output_bytes_ = 0;
  return session_->film();
}

void RenderJob::sample(uint32_t first, uint32_t end, const std::function<void()>& save) {
  catch_stop_signals(writes_film(options_));
  ProgressBar bar;
  const Stopwatch stopwatch;
  const Accumulation& image = session_->film();
  const double pixels = static_cast<double>(image.pixels()), samples = end - first;
  const double share_before = (static_cast<double>(image.paths()) / pixels - first) / max(samples, 1.0);
  bool is_over = false, has_begun = false;
  const auto on_progress = [&](double share) {
    const double time_used = time_limit_ ? stopwatch.seconds() / *time_limit_ : 0;
    if (!options_.is_quiet) bar.update(max((share - share_before) / (1 - share_before), time_used));
    const bool covers_image = share * samples >= 1;
    is_over = stop_signal() != 0 || (time_used >= 1 && covers_image);
    // However short the interval, some paths start between two checkpoints.
    const bool is_due = std::exchange(has_begun, true) && !options_.checkpoint.empty() &&
                        since_checkpoint_.seconds() >= options_.checkpoint_seconds;
    return !is_over && !is_due;
  };
  while (true) {
    has_begun = false;
    session_->refine(end, on_progress);
    if (is_over || image.has_reached(end)) break;
    save();
    since_checkpoint_ = {};
  }
}

DeviceFrames RenderJob::develop() {
  const Stopwatch stopwatch;
  DeviceFrames frames = session_->develop_with_passes();
  output_bytes_ = frames.memory->bytes();
  buffers_seconds_ += stopwatch.seconds();
  return frames;
}

std::string RenderJob::conclude(const Shot& shot) {
  const RenderFigures& latest = session_->figures();
  const uint64_t held = session_->film().traced_paths();
  if (latest.nonfinite_samples > 0)
    say("sundog: warning: discarded {} NaN or infinite samples", latest.nonfinite_samples);
  ++frames_;
  was_guided_ |= session_->film().guide().is_in_use();
  had_light_paths_ |= session_->film().guide().traces_light_paths();
  width_ = shot.settings.width;
  height_ = shot.settings.height;
  held_paths_ += held;
  sum_ += latest;
  scene_bytes_ = max(scene_bytes_, session_->scene()->bytes());
  device_bytes_ = max(device_bytes_, session_->device_bytes() + output_bytes_);
  const double seconds = latest.sampling_seconds;
  return fmt::format(
      "{}x{}, {:.6g} samples a pixel in {:.3g} s ({:.1f} million samples and {:.1f} million rays a second)", width_,
      height_, std::round(count_over(held, static_cast<double>(width_) * height_) * 10) / 10, seconds,
      count_over(latest.paths, seconds * 1e6), count_over(latest.rays, seconds * 1e6));
}

void RenderJob::write_stats(uint64_t failed_frames, uint64_t skipped_frames) {
  if (options_.stats.empty()) return;
  require_no_film(options_.stats);  // a checkpoint may have been set aside under this name
  write_file(options_.stats,
             json_text({{"device", device().name()},
                        {"width", width_},
                        {"height", height_},
                        {"spp", count_over(held_paths_, static_cast<double>(frames_) * width_ * height_)},
                        {"frames", frames_},
                        {"failed_frames", failed_frames},
                        {"skipped_frames", skipped_frames},
                        {"load_s", load_seconds_},
                        {"build_s", build_seconds_},
                        {"render_s", sum_.sampling_seconds},
                        {"buffers_s", buffers_seconds_},
                        {"msamples_s", count_over(sum_.paths, sum_.sampling_seconds * 1e6)},
                        {"mrays_s", count_over(sum_.rays, sum_.sampling_seconds * 1e6)},
                        {"device_bytes", device_bytes_},
                        {"scene_bytes", scene_bytes_},
                        {"peak_resident_bytes", peak_resident_bytes()},
                        {"guided", was_guided_},
                        {"light_paths", had_light_paths_},
                        {"nonfinite_samples", sum_.nonfinite_samples}}));
}

}  // namespace sundog
