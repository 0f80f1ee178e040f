#include "session/tree_request.h"

#include "core/parallel.h"
#include "renderer/backend.h"

namespace sundog {
namespace {

/// Rough figures, from an H100 and from one CPU thread: only their order of magnitude decides anything.
constexpr double rays_per_path = 5, gpu_rays_per_second = 3.5e9, thread_rays_per_second = 4e6, tracing_share = 0.6;

double tracing_seconds(const SceneRequest& request, const RenderSettings& settings) {
  const double rate =
      expects_gpu(request.device) ? gpu_rays_per_second : thread_rays_per_second * static_cast<double>(thread_count());
  // An error of T takes about 1 / T^2 samples, however high the cap is.
  const double samples = min<double>(settings.samples, settings.noise > 0 ? 1 / square(settings.noise) : infinity);
  const double rays = rays_per_path * settings.width * settings.height * samples;
  return request.images * min(rays / rate, tracing_share * request.seconds.value_or(infinity));
}

}  // namespace

TreeRequest tree_request(const SceneRequest& request, const RenderSettings& settings) {
  TreeRequest tree{{request.bvh, tracing_seconds(request, settings)}, request.last_frame};
  if (!expects_gpu(request.device)) return tree;
  tree.goal.make_gpu_builder = [device = request.device]() -> std::unique_ptr<TreeBuilder> {
    try {
      return Device(device).backend().make_tree_builder();
    } catch (const Error&) {
      return nullptr;  // the command reports that when it opens the device to render
    }
  };
  return tree;
}

}  // namespace sundog
