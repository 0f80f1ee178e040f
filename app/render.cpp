// sundog render, and sundog without a command.
#include <atomic>
#include <csignal>
#include <ctime>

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

RenderResult render_with_progress(const Options& options, const Setup& setup, Renderer& renderer,
                                  std::optional<double> time_limit) {
  ProgressBar bar;
  const Stopwatch stopwatch;
  const auto on_progress = [&](double fraction) {
    const double time_used = time_limit ? stopwatch.seconds() / *time_limit : 0;
    if (!options.is_quiet) bar.update(max(fraction, time_used));
    const bool covers_image = fraction * setup.settings.samples >= 1;
    return !is_interrupted && (time_used < 1 || !covers_image);
  };
  std::signal(SIGINT, on_interrupt);
  return renderer.render(setup.camera, setup.settings, {.on_progress = on_progress});
}

}  // namespace

ExitStatus run_render(const Options& options) {
  require_writable(options.output);
  if (!options.stats.empty()) require_writable(options.stats);
  Setup setup = set_up(options);
  const RenderSettings& settings = setup.settings;
  const bool is_cpu_preview = options.command == Command::Preview && !setup.device.is_gpu();
  const std::optional<double> time_limit = is_cpu_preview ? reduce_for_cpu(options, setup.settings) : options.seconds;
  if (options.exposure && is_linear(output_format(options.output))) {
    fmt::print(stderr, "sundog: warning: {}: --exposure does not apply to a linear format\n", options.output.string());
  }

  const Stopwatch upload;
  Renderer renderer(setup.scene, setup.device);
  setup.build_seconds += upload.seconds();
  const RenderResult result = render_with_progress(options, setup, renderer, time_limit);
  save_render(options.output, result.image, settings);

  const double samples = static_cast<double>(result.paths) / static_cast<double>(result.image.pixels.size());
  const double msamples = static_cast<double>(result.paths) / result.seconds * 1e-6;
  const double mrays = static_cast<double>(result.rays) / result.seconds * 1e-6;
  if (result.nonfinite_samples > 0)
    fmt::print(stderr, "sundog: warning: discarded {} NaN or infinite samples\n", result.nonfinite_samples);
  tell(options,
       "{} {}: {}x{}, {:.6g} samples a pixel in {:.2f} s ({:.1f} million samples and {:.1f} million rays a second).",
       is_interrupted ? "Interrupted; wrote" : "Wrote", options.output.string(), settings.width, settings.height,
       std::round(samples * 10) / 10, result.seconds, msamples, mrays);
  if (!options.stats.empty()) {
    write_file(options.stats, json_text({{"device", setup.device.name()},
                                         {"width", settings.width},
                                         {"height", settings.height},
                                         {"spp", samples},
                                         {"load_s", setup.load_seconds},
                                         {"build_s", setup.build_seconds},
                                         {"render_s", result.seconds},
                                         {"msamples_s", msamples},
                                         {"mrays_s", mrays},
                                         {"device_bytes", result.device_bytes},
                                         {"nonfinite_samples", result.nonfinite_samples}}));
  }
  return is_interrupted ? ExitStatus::Interrupted : ExitStatus::Done;
}

}  // namespace sundog
