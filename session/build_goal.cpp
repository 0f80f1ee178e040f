#include "session/build_goal.h"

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

BuildGoal build_goal(const SceneRequest& request, const RenderSettings& settings) {
  BuildGoal goal{request.bvh, tracing_seconds(request, settings)};
  if (!expects_gpu(request.device)) return goal;
  goal.make_store = [device = request.device] {
    try {
      return Device(device).backend().make_tree_store();
    } catch (const Error&) {
      return std::make_shared<TreeStore>();  // the command reports that when it opens the device to render
    }
  };
  return goal;
}

void merge_if_worthwhile(Scene& scene, const BuildGoal& goal) {
  if (scene.is_arranged) return;  // other trees would round differently from the viewer's
  constexpr double instancing_cost = 0.15, merging_seconds = 5e-8;  // a share of the tracing, and for each primitive
  std::array<double, 2> primitives{};
  std::vector<double> of_object(scene.objects.size());
  for (size_t i = 0; i < of_object.size(); ++i) {
    for (const Shape& shape : scene.objects[i].shapes)
      of_object[i] += shape.mesh ? static_cast<double>(shape.mesh->primitives()) : 1;
  }
  for (const Instance& instance : scene.instances)
    primitives[instance.is_dynamic ? 1 : 0] += of_object[instance.object];
  const auto [still, moving] = primitives;
  if (moving < still || goal.tracing_seconds * instancing_cost < (still + moving) * merging_seconds) return;
  for (Instance& instance : scene.instances) instance.is_dynamic = false;
}

}  // namespace sundog
