#include "session/tree_request.h"

#include "core/parallel.h"
#include "renderer/backend.h"

namespace sundog {
namespace {

/// Rough figures, from an H100 and from one CPU thread: only their order of magnitude decides anything.
constexpr double rays_per_path = 5, gpu_rays_per_second = 3.5e9, thread_rays_per_second = 4e6, tracing_share = 0.6;

double tracing_seconds(const Options& options, const RenderSettings& settings) {
  const Command command = options.command;
  const bool is_render = command == Command::Render || (command == Command::Preview && options.asks_for_file);
  if (!is_render && command != Command::Batch) return 0;
  const double rate =
      expects_gpu(options.device) ? gpu_rays_per_second : thread_rays_per_second * static_cast<double>(thread_count());
  // An error of T takes about 1 / T^2 samples, however high the cap is.
  const double samples = min<double>(settings.samples, settings.noise > 0 ? 1 / square(settings.noise) : infinity);
  const double rays = rays_per_path * settings.width * settings.height * samples;
  const double images = command == Command::Batch ? options.batch.views : options.turntable.value_or(1);
  return images * min(rays / rate, tracing_share * options.seconds.value_or(infinity));
}

}  // namespace

TreeRequest tree_request(const Options& options, const RenderSettings& settings) {
  TreeRequest request{{options.bvh, tracing_seconds(options, settings)}, options.last_frame};
  if (!expects_gpu(options.device)) return request;
  request.goal.make_gpu_builder = [device = options.device]() -> std::unique_ptr<TreeBuilder> {
    try {
      return Device(device).backend().make_tree_builder();
    } catch (const Error&) {
      return nullptr;  // the command reports that when it opens the device to render
    }
  };
  return request;
}

}  // namespace sundog
