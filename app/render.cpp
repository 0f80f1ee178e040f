// sundog render, and sundog without a command.
#include <atomic>
#include <csignal>
#include <ctime>
#include <set>
#include <utility>

#include "app/color_bar.h"
#include "app/json_output.h"
#include "app/progress.h"
#include "app/setup.h"

namespace sundog {
namespace {

/// Without a command and without a GPU, a render is cut down to this, so that a first try takes under a minute.
constexpr double preview_pixels = 640 * 360, preview_seconds = 45;
constexpr uint32_t preview_samples = 48;

std::atomic<bool> is_interrupted = false;
std::atomic<std::time_t> interrupted_at = 0;

/// Ctrl-C ends the render, and a later one the process. Launchers such as timeout send the signal twice at once.
void on_interrupt(int /*signal*/) {
  const std::time_t now = std::time(nullptr);
  if (!is_interrupted.exchange(true)) interrupted_at = now;
  if (interrupted_at != 0 && now - interrupted_at > 1) std::_Exit(static_cast<int>(ExitStatus::Interrupted));
}

/// Returns the time limit.
std::optional<double> reduce_for_cpu(const Options& options, RenderSettings& settings) {
  if (options.size || options.samples || options.seconds) return options.seconds;
  const double scale = min(std::sqrt(preview_pixels / settings.width / settings.height), 1.0);
  settings.width = max(static_cast<int>(std::lround(settings.width * scale)), 1);
  settings.height = max(static_cast<int>(std::lround(settings.height * scale)), 1);
  settings.samples = min(settings.samples, preview_samples);
  tell(options, "On the CPU this is a preview of {}x{} at {} samples; --size and --spp ask for more.", settings.width,
       settings.height, settings.samples);
  return preview_seconds;
}

RenderResult render_with_progress(const Options& options, const Shot& shot, Renderer& renderer,
                                  std::optional<double> time_limit) {
  ProgressBar bar;
  const Stopwatch stopwatch;
  const auto on_progress = [&](double fraction) {
    const double time_used = time_limit ? stopwatch.seconds() / *time_limit : 0;
    if (!options.is_quiet) bar.update(max(fraction, time_used));
    const bool covers_image = fraction * shot.settings.samples >= 1;
    return !is_interrupted && (time_used < 1 || !covers_image);
  };
  std::signal(SIGINT, on_interrupt);
  return renderer.render(shot.camera, shot.settings, {.on_progress = on_progress});
}

/// Renders shots to files, and sums up their figures.
class RenderJob {
 public:
  explicit RenderJob(const Options& options) : options_(options), device_(options) {
    if (!options.stats.empty()) require_writable(options.stats);
    if (options.exposure && is_linear(output_format(options.output)))
      fmt::print(stderr, "sundog: warning: {}: --exposure does not apply to a linear format\n",
                 options.output.string());
  }

  /// Throws if the device cannot be used.
  const Device& device() { return device_.get(); }

  void render(Shot shot, const Path& output) {
    const bool is_cpu_preview = options_.command == Command::Preview && !device().is_gpu();
    const std::optional<double> time_limit =
        is_cpu_preview ? reduce_for_cpu(options_, shot.settings) : options_.seconds;
    const Device& ready = device();
    const Stopwatch upload;
    Renderer renderer(shot.scene, ready);
    shot.build_seconds += upload.seconds();
    const RenderResult result = render_with_progress(options_, shot, renderer, time_limit);
    save_with_color_bar(output, result.image, shot.scene->media(), shot.settings);

    if (result.nonfinite_samples > 0)
      fmt::print(stderr, "sundog: warning: discarded {} NaN or infinite samples\n", result.nonfinite_samples);
    const auto per_second = [&result](uint64_t count) {
      return static_cast<double>(count) / result.sampling_seconds * 1e-6;
    };
    const double samples = static_cast<double>(result.paths) / static_cast<double>(result.image.pixels.size());
    tell(options_,
         "{} {}: {}x{}, {:.6g} samples a pixel in {:.3g} s ({:.1f} million samples and {:.1f} million rays a second).",
         is_interrupted ? "Interrupted; wrote" : "Wrote", output.string(), shot.settings.width, shot.settings.height,
         std::round(samples * 10) / 10, result.sampling_seconds, per_second(result.paths), per_second(result.rays));
    add_figures(shot, result);
  }

  void write_stats(uint64_t failed_frames) {
    if (options_.stats.empty()) return;
    const auto over = [](uint64_t count, double divisor) {
      return divisor > 0 ? static_cast<double>(count) / divisor : 0;
    };
    write_file(options_.stats, json_text({{"device", device().name()},
                                          {"width", width_},
                                          {"height", height_},
                                          {"spp", over(sum_.paths, static_cast<double>(frames_) * width_ * height_)},
                                          {"frames", frames_},
                                          {"failed_frames", failed_frames},
                                          {"load_s", load_seconds_},
                                          {"build_s", build_seconds_},
                                          {"render_s", sum_.sampling_seconds},
                                          {"buffers_s", sum_.seconds - sum_.sampling_seconds},
                                          {"msamples_s", over(sum_.paths, sum_.sampling_seconds * 1e6)},
                                          {"mrays_s", over(sum_.rays, sum_.sampling_seconds * 1e6)},
                                          {"device_bytes", sum_.device_bytes},
                                          {"scene_bytes", sum_.scene_bytes},
                                          {"nonfinite_samples", sum_.nonfinite_samples}}));
  }

 private:
  void add_figures(const Shot& shot, const RenderResult& result) {
    ++frames_;
    width_ = shot.settings.width;
    height_ = shot.settings.height;
    load_seconds_ += shot.load_seconds;
    build_seconds_ += shot.build_seconds;
    sum_.paths += result.paths;
    sum_.rays += result.rays;
    sum_.nonfinite_samples += result.nonfinite_samples;
    sum_.seconds += result.seconds;
    sum_.sampling_seconds += result.sampling_seconds;
    sum_.device_bytes = max(sum_.device_bytes, result.device_bytes);
    sum_.scene_bytes = max(sum_.scene_bytes, result.scene_bytes);
  }

  const Options& options_;
  StartingDevice device_;
  RenderResult sum_;
  uint64_t frames_ = 0;
  int width_ = 0, height_ = 0;
  double load_seconds_ = 0, build_seconds_ = 0;
};

/// An output without a place for the number gets one, unless it is the only frame.
Path frame_output(const Path& output, const FrameRange& range, int64_t frame) {
  if (const auto pattern = FramePattern::parse(output)) return pattern->path_of(frame);
  if (range.first == range.last) return output;
  return Path(output).replace_extension(fmt::format(".{:04}{}", frame, output.extension().string()));
}

/// Two frames are in memory at a time: one renders while the next loads.
ExitStatus render_sequence(const Options& options, const FrameRange& range) {
  require_writable(frame_output(options.output, range, range.first));
  RenderJob job(options);
  Options loading = options;
  const auto sequences = loading.load.sequences = std::make_shared<Sequences>();
  std::optional<Camera> camera;
  bool is_animated = false;
  const auto load = [&](int64_t frame) {
    return std::async(std::launch::async, [&loading, &camera, &is_animated, frame] {
      loading.load.frame = frame;
      Warnings warnings;
      Shot shot = prepare_shot(loading, warnings, camera);
      camera = shot.camera;
      is_animated |= shot.is_animated;
      return std::pair(std::move(shot), warnings.list());
    });
  };
  std::set<std::string> told;
  uint64_t failed = 0;
  auto next = load(range.first);
  for (int64_t frame = range.first; frame <= range.last && !is_interrupted; ++frame) {
    auto current = std::exchange(next, {});
    current.wait();
    if (!sequences->has_frames() && !is_animated) {  // no other frame would fare better
      current.get();
      fail(
          "{}: --frames needs an input with a place for the number, such as smoke.####.vdb or fire_%d.vdb, "
          "or an animated glTF file",
          options.inputs.front());
    }
    if (frame < range.last) next = load(frame + 1);
    job.device();
    try {
      auto [shot, warnings] = current.get();
      for (const std::string& warning : warnings) {
        if (told.insert(warning).second) fmt::print(stderr, "sundog: warning: {}\n", warning);
      }
      job.render(std::move(shot), frame_output(options.output, range, frame));
    } catch (const Error& error) {
      fmt::print(stderr, "sundog: error: frame {}: {}\n", frame, error.what());
      ++failed;
    }
  }
  job.write_stats(failed);
  if (failed > 0) fmt::print(stderr, "sundog: error: {} of {} frames failed\n", failed, range.last - range.first + 1);
  return is_interrupted ? ExitStatus::Interrupted : failed > 0 ? ExitStatus::Failed : ExitStatus::Done;
}

}  // namespace

ExitStatus run_render(const Options& options) {
  if (options.frames) return render_sequence(options, *options.frames);
  require_writable(options.output);
  RenderJob job(options);
  Warnings warnings;
  Shot shot = prepare_shot(options, warnings);
  print_warnings(warnings);
  job.render(std::move(shot), options.output);
  job.write_stats(0);
  return is_interrupted ? ExitStatus::Interrupted : ExitStatus::Done;
}

}  // namespace sundog
