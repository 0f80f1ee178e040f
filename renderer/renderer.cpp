#include "renderer/renderer.h"

#include <algorithm>

#include "core/parallel.h"
#include "core/stopwatch.h"
#include "renderer/accumulation.h"
#include "renderer/pass_renderer.h"
#include "renderer/ray_batch.h"
#include "renderer/scene_memory.h"
#include "shaders/tone_map.h"

namespace sundog {

Renderer::Renderer(std::shared_ptr<const FlatScene> scene, Device device) : device_(std::move(device)) {
  set_scene(std::move(scene));
}

void Renderer::set_scene(std::shared_ptr<const FlatScene> scene) {
  Backend& backend = device_.backend();
  SceneMemory estimate(backend, scene_memory_.get(), true);
  scene->view(estimate);
  require_room(backend, estimate.new_bytes(), "the scene");
  const auto memory = std::make_shared<SceneMemory>(backend, scene_memory_.get(), false);
  view_ = scene->view(*memory);
  memory->drop_inherited();
  scene_memory_ = memory;
  scene_ = std::move(scene);
  transfer_memory_.clear();
}

size_t Renderer::scene_bytes() const { return scene_memory_->bytes(); }

RenderResult Renderer::render(const Camera& camera, const RenderSettings& settings, const RenderControl& control) {
  const Stopwatch stopwatch;
  Accumulation image(device_.backend(), control.batch_size);
  image.restart(*scene_, view_, camera, settings);
  const Stopwatch sampling;
  image.render_to(settings.samples, control.on_progress);
  RenderResult result{.paths = image.traced_paths(), .rays = image.rays(), .sampling_seconds = sampling.seconds()};
  DevelopedFilm film = image.read();
  result.image = std::move(film.image);
  result.alpha = std::move(film.alpha);
  result.nonfinite_samples = image.nonfinite_samples();
  result.scene_bytes = scene_bytes();
  result.device_bytes = scene_bytes() + image.device_bytes();
  result.seconds = stopwatch.seconds();
  return result;
}

PassResult Renderer::render_passes(const Camera& camera, const RenderSettings& settings, std::span<const Pass> passes,
                                   bool wants_guides) {
  return PassRenderer(device_.backend()).render(*scene_, view_, camera, settings, passes, wants_guides);
}

void Renderer::set_transfer_function(size_t medium, const TransferFunction& function) {
  Medium changed = scene_->media().at(medium);
  if (!changed.grid) fail("medium {} has no grid for a transfer function", medium);
  changed.transfer = function;
  const TransferFunction resolved = changed.density_transfer();
  std::unique_ptr<Memory> memory = device_.backend().make_memory();
  const TransferView table = resolved.empty() ? TransferView{} : TransferTable(resolved).view(*memory);
  // The one place where a view is written after it was made.
  memory->upload(const_cast<TransferView*>(&view_.media[medium].transfer), &table, sizeof(table));
  transfer_memory_[medium] = std::move(memory);
  view_.lone_medium.transfer = table;
  view_.has_rich_media = true;
}

TraceResult Renderer::trace(std::span<const Ray> rays, int repeats) {
  if (rays.empty()) return {};
  RayBatch batch(device_.backend(), static_cast<uint32_t>(rays.size()));
  batch.set_rays(rays);
  const auto median_seconds = [&](Stage stage) {
    std::vector<double> times(static_cast<size_t>(std::max(repeats, 1)));
    for (double& time : times) time = batch.trace(stage, view_);
    std::ranges::sort(times);
    return times[times.size() / 2];
  };
  TraceResult result{.closest_seconds = median_seconds(Stage::Trace),
                     .any_seconds = median_seconds(Stage::TraceShadows)};
  result.closest = batch.closest();
  result.any = batch.any();
  return result;
}

DisplayImage tone_map(const Image& image, float exposure, ToneMap curve) {
  DisplayImage display(image.width, image.height);
  const auto map_pixel = [&](size_t i) { display.pixels[i] = to_bytes(tone_map(image.pixels[i], exposure, curve)); };
  parallel_for(image.pixels.size(), map_pixel, 4096);
  return display;
}

}  // namespace sundog
