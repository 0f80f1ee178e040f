#include "renderer/ray_batch.h"

#include <algorithm>

namespace sundog {

RayBatch::RayBatch(Backend& backend, uint32_t capacity) : backend_(backend), memory_(backend.make_memory()) {
  const RayQueue queue{memory_->allocate<RayStart>(capacity), memory_->allocate<RayReach>(capacity)};
  wave_ = {.current = {.rays = queue},
           .hits = memory_->allocate<Hit>(capacity),
           .shadows = {.rays = queue,
                       .targets = memory_->copy(std::vector(capacity, no_index)),
                       .blocked = memory_->allocate<uint8_t>(capacity)},
           .counters = memory_->allocate<Counters>(1).data};
}

void RayBatch::set_rays(std::span<const Ray> rays) {
  if (rays.size() > wave_.capacity()) fail("{} rays do not fit a batch of {}", rays.size(), wave_.capacity());
  std::vector<RayStart> starts;
  std::vector<RayReach> reaches;
  for (const Ray& ray : rays) {
    starts.push_back({ray.origin, no_index});
    reaches.push_back({ray.direction, ray.t_max});
  }
  count_ = static_cast<uint32_t>(rays.size());
  memory_->upload(wave_.current.rays.starts.data, starts.data(), count_ * sizeof(RayStart));
  memory_->upload(wave_.current.rays.reaches.data, reaches.data(), count_ * sizeof(RayReach));
}

double RayBatch::trace(Stage stage, const SceneView& scene) {
  const Counters counters{.paths = count_, .shadows = count_};
  memory_->upload(wave_.counters, &counters, sizeof(counters));
  return backend_.run_timed(stage, {.scene = scene, .has_one_time = true}, wave_, count_);
}

TraceResult trace_rays(Backend& backend, const SceneView& scene, std::span<const Ray> rays, int repeats) {
  if (rays.empty()) return {};
  RayBatch batch(backend, static_cast<uint32_t>(rays.size()));
  batch.set_rays(rays);
  const auto median_seconds = [&](Stage stage) {
    std::vector<double> times(static_cast<size_t>(std::max(repeats, 1)));
    for (double& time : times) time = batch.trace(stage, scene);
    std::ranges::sort(times);
    return times[times.size() / 2];
  };
  TraceResult result{.closest_seconds = median_seconds(Stage::Trace),
                     .any_seconds = median_seconds(Stage::TraceShadows)};
  result.closest = batch.closest();
  result.any = batch.any();
  return result;
}

}  // namespace sundog
