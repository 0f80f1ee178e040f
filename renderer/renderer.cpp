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

  auto capacity = static_cast<uint32_t>(
      clamp<uint64_t>(paths, 1, control.batch_size > 0 ? control.batch_size : backend.preferred_capacity()));
  const auto place = [&](Memory& memory) {
    allocate_film(memory, pixels);
    allocate_wavefront(memory, capacity);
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
                        .max_depth = settings.max_depth,
                        .seed = settings.seed,
                        .sampler = settings.sampler,
                        .clamp = settings.clamp};
  std::vector<Wavefront> waves(backend.wavefront_count());
  for (Wavefront& wave : waves) wave = allocate_wavefront(*memory, capacity);

  PathSource source(paths, control.on_progress);
  std::atomic<uint64_t> rays = 0;
  parallel_for(waves.size(), [&](size_t i) { rays += run_wavefront(backend, *memory, view, waves[i], source); });

  RenderResult result{.paths = source.started(), .rays = rays};
  const Span<Rgb> means = memory->allocate<Rgb>(pixels);
  backend.resolve(view, result.paths, means);
  result.image.width = settings.width;
  result.image.height = settings.height;
  result.image.pixels = memory->read(means);
  for (Rgb& pixel : result.image.pixels) pixel *= settings.sensitivity;
  result.nonfinite_samples = static_cast<uint64_t>(memory->read(Span{view.film.nonfinite, 1}).front());
  result.device_bytes = scene_memory_->bytes() + memory->bytes();
  result.seconds = stopwatch.seconds();
  return result;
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
    write_image(path, tone_map(image, settings.exposure, settings.tone_map));
  }
}

}  // namespace sundog
