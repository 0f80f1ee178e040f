#include "renderer/renderer.h"

#include <algorithm>

#include "core/parallel.h"
#include "core/stopwatch.h"
#include "renderer/scheduler.h"
#include "shaders/tone_map.h"

namespace sundog {
namespace {

/// On a device that is nearly full the wavefront shrinks, but not below this.
constexpr uint32_t min_capacity = 1 << 16;
/// The raymarcher's modes follow mirrors and glass this far.
constexpr uint32_t max_specular_depth = 16;
/// A flat mode's launch takes this many times a wavefront's paths: they are cheap, and need no memory.
constexpr uint32_t inspection_batches = 8;

/// Runs `place` first on an estimate, so that a refusal can say how much is needed.
template <class Place>
size_t bytes_needed(const Place& place) {
  MemoryEstimate estimate;
  place(estimate);
  return estimate.bytes();
}

void require_room(const Backend& backend, size_t needed, std::string_view what) {
  const size_t free = backend.free_bytes();
  if (needed > free) fail("{} needs {} bytes on {}, and {} are free", what, needed, backend.name(), free);
}

FilmView allocate_film(Memory& memory, size_t pixels) {
  return {memory.allocate<int64_t>(3 * pixels), memory.allocate<int64_t>(3 * pixels), memory.allocate<int64_t>(1).data};
}

void validate(const RenderSettings& settings) {
  require_image_size(settings.width, settings.height, "the render settings");
  if (settings.samples > max_samples) fail("the render settings: more than {} samples a pixel", max_samples);
  if (settings.max_depth > max_path_depth) fail("the render settings: a depth of more than {}", max_path_depth);
  if (!(settings.step >= min_march_step && settings.step <= max_march_step))
    fail("the render settings: the step must be from {} to {} voxels", min_march_step, max_march_step);
}

}  // namespace

Renderer::Renderer(std::shared_ptr<const FlatScene> scene, Device device)
    : scene_(std::move(scene)), device_(std::move(device)), scene_memory_(device_.backend().make_memory()) {
  require_room(device_.backend(), bytes_needed([this](Memory& memory) { scene_->view(memory); }), "the scene");
  view_ = scene_->view(*scene_memory_);
}

RenderResult Renderer::render(const Camera& camera, const RenderSettings& settings, const RenderControl& control) {
  validate(settings);
  const Stopwatch stopwatch;
  Backend& backend = device_.backend();
  const size_t pixels = static_cast<size_t>(settings.width) * static_cast<size_t>(settings.height);
  const uint64_t paths = pixels * settings.samples;

  const bool marches = settings.mode == RenderMode::March, uses_queues = !is_flat(settings.mode);
  const uint32_t shadows_per_path = marches ? max_march_shadows + 1 : 1;
  const uint32_t preferred = uses_queues ? backend.preferred_capacity() / (marches ? 4 : 1)
                                         : backend.preferred_capacity() * inspection_batches;
  auto capacity =
      static_cast<uint32_t>(clamp<uint64_t>(paths, 1, control.batch_size > 0 ? control.batch_size : preferred));
  const auto place = [&](Memory& memory) {
    allocate_film(memory, pixels);
    if (uses_queues) allocate_wavefront(memory, capacity, shadows_per_path);
    memory.allocate<Rgb>(pixels);
  };
  while (capacity > min_capacity && bytes_needed(place) > backend.free_bytes() / 2) capacity /= 2;
  require_room(backend, bytes_needed(place), fmt::format("an image of {}x{}", settings.width, settings.height));

  const std::unique_ptr<Memory> memory = backend.make_memory();
  const RenderView view{.scene = view_,
                        .camera = scene_->camera_view(camera, settings.width, settings.height),
                        .filter = make_filter_view(settings.filter, *memory),
                        .film = allocate_film(*memory, pixels),
                        .width = static_cast<uint32_t>(settings.width),
                        .height = static_cast<uint32_t>(settings.height),
                        .max_depth = settings.mode == RenderMode::PathTrace
                                         ? settings.max_depth
                                         : min(settings.max_depth, max_specular_depth),
                        .seed = settings.seed,
                        .sampler = settings.sampler,
                        .clamp = settings.clamp,
                        .mode = settings.mode,
                        .step = settings.step,
                        .slice = scene_->plane_view(settings.slice, camera),
                        .bricks = settings.bricks};
  std::vector<Wavefront> waves(backend.wavefront_count());
  for (Wavefront& wave : waves)
    wave = uses_queues ? allocate_wavefront(*memory, capacity, shadows_per_path) : Wavefront{};

  PathSource source(paths, control.on_progress);
  std::atomic<uint64_t> rays = 0;
  prepare_stages(backend, view);
  memory->read(Span{view.film.nonfinite, 1});  // waits until the buffers are cleared
  const double start = stopwatch.seconds();
  parallel_for(waves.size(), [&](size_t i) {
    rays += uses_queues ? run_wavefront(backend, *memory, view, waves[i], source)
                        : run_inspection(backend, *memory, view, capacity, source);
  });

  RenderResult result{.paths = source.started(), .rays = rays, .sampling_seconds = stopwatch.seconds() - start};
  const Span<Rgb> means = memory->allocate<Rgb>(pixels);
  backend.resolve(view, result.paths, means);
  result.image.width = settings.width;
  result.image.height = settings.height;
  result.image.pixels = memory->read(means);
  for (Rgb& pixel : result.image.pixels) pixel *= uses_queues ? settings.sensitivity : 1;
  result.nonfinite_samples = static_cast<uint64_t>(memory->read(Span{view.film.nonfinite, 1}).front());
  result.scene_bytes = scene_memory_->bytes();
  result.device_bytes = scene_memory_->bytes() + memory->bytes();
  result.seconds = stopwatch.seconds();
  return result;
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
  Backend& backend = device_.backend();
  const std::unique_ptr<Memory> memory = backend.make_memory();
  const auto count = static_cast<uint32_t>(rays.size());
  std::vector<RayStart> starts;
  std::vector<RayReach> reaches;
  for (const Ray& ray : rays) {
    starts.push_back({ray.origin, no_index});
    reaches.push_back({ray.direction, ray.t_max});
  }
  const RayQueue queue{memory->copy(starts), memory->copy(reaches)};
  const Wavefront wave{.current = {.rays = queue},
                       .hits = memory->allocate<Hit>(count),
                       .shadows = {.rays = queue,
                                   .targets = memory->copy(std::vector(count, no_index)),
                                   .blocked = memory->allocate<uint8_t>(count)},
                       .counters = memory->allocate<Counters>(1).data};

  const auto median_seconds = [&](Stage stage) {
    std::vector<double> times(static_cast<size_t>(std::max(repeats, 1)));
    for (double& time : times) {
      const Counters counters{.paths = count, .shadows = count};
      memory->upload(wave.counters, &counters, sizeof(counters));
      time = backend.run_timed(stage, {.scene = view_}, wave, count);
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
  };
  TraceResult result{.closest_seconds = median_seconds(Stage::Trace),
                     .any_seconds = median_seconds(Stage::TraceShadows)};
  result.closest = memory->read(wave.hits);
  result.any = memory->read(wave.shadows.blocked);
  return result;
}

DisplayImage tone_map(const Image& image, float exposure, ToneMap curve) {
  DisplayImage display(image.width, image.height);
  const auto map_pixel = [&](size_t i) { display.pixels[i] = to_bytes(tone_map(image.pixels[i], exposure, curve)); };
  parallel_for(image.pixels.size(), map_pixel, 4096);
  return display;
}

void save_render(const Path& path, const Image& image, const RenderSettings& settings) {
  if (is_linear(output_format(path))) {
    write_image(path, image);
  } else {
    write_image(path, tone_map(image, settings.exposure, settings.display_curve()));
  }
}

}  // namespace sundog
