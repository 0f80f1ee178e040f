#include "renderer/accumulation.h"

#include "core/parallel.h"

namespace sundog {
namespace {

/// On a device that is nearly full the wavefront shrinks, but not below this.
constexpr uint32_t min_capacity = 1 << 16;
/// The raymarcher's modes follow mirrors and glass this far.
constexpr uint32_t max_specular_depth = 16;
/// A flat mode's launch takes this many times a wavefront's paths: they are cheap, and need no memory.
constexpr uint32_t inspection_batches = 8;

FilmView allocate_film(Memory& memory, size_t pixels) {
  return {memory.allocate<int64_t>(3 * pixels), memory.allocate<int64_t>(3 * pixels), memory.allocate<int64_t>(1).data};
}

std::string camera_flags(const Camera& camera) {
  const auto text = [](Vec3d v) { return fmt::format("{},{},{}", v.x, v.y, v.z); };
  return fmt::format("--eye {} --target {} --up {} {} {}", text(camera.eye), text(camera.target), text(camera.up),
                     camera.orthographic_size > 0 ? "--ortho" : "--fov",
                     camera.orthographic_size > 0 ? camera.orthographic_size : camera.fov_degrees);
}

void validate(const RenderSettings& settings) {
  require_image_size(settings.width, settings.height, "the render settings");
  if (settings.samples > max_samples) fail("the render settings: more than {} samples a pixel", max_samples);
  if (settings.max_depth > max_path_depth) fail("the render settings: a depth of more than {}", max_path_depth);
  if (!(settings.step >= min_march_step && settings.step <= max_march_step))
    fail("the render settings: the step must be from {} to {} voxels", min_march_step, max_march_step);
}

}  // namespace

void require_room(const Backend& backend, size_t needed, std::string_view what) {
  const size_t free = backend.free_bytes();
  if (needed > free)
    throw OutOfDeviceMemory(
        fmt::format("{} needs {} bytes on {}, and {} are free", what, needed, backend.name(), free));
}

void Accumulation::allocate(const RenderSettings& settings) {
  const size_t pixels = static_cast<size_t>(settings.width) * static_cast<size_t>(settings.height);
  const bool marches = settings.mode == RenderMode::March;
  const uint32_t shadows = is_flat(settings.mode) ? 0 : marches ? max_march_shadows + 1 : 1;
  const uint32_t preferred = shadows == 0 ? backend_.preferred_capacity() * inspection_batches
                                          : backend_.preferred_capacity() / (marches ? 4 : 1);
  const auto wanted =
      static_cast<uint32_t>(clamp<uint64_t>(pixels * settings.samples, 1, batch_size_ > 0 ? batch_size_ : preferred));
  if (memory_ && 3 * pixels <= film_.fine.size && shadows == shadows_per_path_ && wanted <= wanted_capacity_) {
    memory_->clear(film_.fine.data, 3 * pixels * sizeof(int64_t));
    memory_->clear(film_.coarse.data, 3 * pixels * sizeof(int64_t));
    memory_->clear(film_.nonfinite, sizeof(int64_t));
    // A scene without surfaces never writes these.
    for (const Wavefront& wave : waves_) memory_->clear(wave.shadows.blocked.data, wave.shadows.blocked.size);
    return;
  }
  memory_.reset();
  capacity_ = wanted_capacity_ = wanted;
  shadows_per_path_ = shadows;
  const auto bytes_needed = [&] {
    MemoryEstimate estimate;
    allocate_film(estimate, pixels);
    if (shadows > 0) allocate_wavefront(estimate, capacity_, shadows);
    return estimate.bytes() + pixels * sizeof(Rgb);
  };
  while (capacity_ > min_capacity && bytes_needed() > backend_.free_bytes() / 2) capacity_ /= 2;
  require_room(backend_, bytes_needed(), fmt::format("an image of {}x{}", settings.width, settings.height));
  std::unique_ptr<Memory> memory = backend_.make_memory();
  film_ = allocate_film(*memory, pixels);
  waves_.resize(backend_.wavefront_count());
  for (Wavefront& wave : waves_) wave = shadows > 0 ? allocate_wavefront(*memory, capacity_, shadows) : Wavefront{};
  memory_ = std::move(memory);
}

void Accumulation::restart(const FlatScene& scene, const SceneView& view, const Camera& camera,
                           const RenderSettings& settings) {
  validate(settings);
  const auto numbers = [](const PixelFilter& f) {
    return std::tuple(f.kind, f.radius.x, f.radius.y, f.shape.x, f.shape.y);
  };
  if (!filter_memory_ || numbers(filter_) != numbers(settings.filter)) {
    filter_memory_ = backend_.make_memory();
    filter_view_ = make_filter_view(filter_ = settings.filter, *filter_memory_);
  }
  allocate(settings);
  view_ = {.scene = view,
           .camera = scene.camera_view(camera, settings.width, settings.height),
           .filter = filter_view_,
           .film = film_,
           .width = static_cast<uint32_t>(settings.width),
           .height = static_cast<uint32_t>(settings.height),
           .max_depth = settings.mode == RenderMode::PathTrace ? settings.max_depth
                                                               : min(settings.max_depth, max_specular_depth),
           .seed = settings.seed,
           .sampler = settings.sampler,
           .clamp = settings.clamp,
           .mode = settings.mode,
           .step = settings.step,
           .slice = scene.plane_view(settings.slice, camera),
           .bricks = settings.bricks,
           .has_negative_filter =
               settings.filter.kind == FilterKind::Mitchell || settings.filter.kind == FilterKind::Lanczos};
  const bool is_parallel = camera.orthographic_size > 0;
  view_.scene.eye = is_parallel ? -view_.camera.axes.z : (camera.eye - scene.geometry().origin).as<float>();
  view_.scene.eye_weight = is_parallel ? 0 : 1;
  sensitivity_ = is_flat(settings.mode) ? 1 : settings.sensitivity;
  paths_ = rays_ = 0;
  camera_ = camera;
  prepare_stages(backend_, view_);
  nonfinite_samples();  // waits until the buffers are cleared
}

void Accumulation::render_to(uint32_t samples, const std::function<bool(double)>& on_progress) {
  PathSource source(max<uint64_t>(pixels() * samples, paths_), on_progress, paths_);
  std::atomic<uint64_t> rays = 0;
  const auto run = [&](size_t i) {
    rays += shadows_per_path_ > 0 ? run_wavefront(backend_, *memory_, view_, waves_[i], source, pace_)
                                  : run_inspection(backend_, *memory_, view_, capacity_, source, pace_);
  };
  try {
    parallel_for(waves_.size(), run);
  } catch (const DeviceFault& fault) {
    throw DeviceFault(fmt::format("{}, with {} --size {}x{} --seed {} --mode {}", fault.what(), camera_flags(camera_),
                                  view_.width, view_.height, view_.seed, name_of(render_modes, view_.mode)));
  }
  paths_ = source.started();
  rays_ += rays;
}

void Accumulation::resolve(Span<Rgb> means) {
  backend_.resolve(view_, paths_, {means.data, pixels()});
  nonfinite_samples();
}

Image Accumulation::read_image() {
  const std::unique_ptr<Memory> memory = backend_.make_memory();
  const Span<Rgb> means = memory->allocate<Rgb>(pixels());
  resolve(means);
  Image image;
  image.width = static_cast<int>(view_.width);
  image.height = static_cast<int>(view_.height);
  image.pixels = memory->read(means);
  for (Rgb& pixel : image.pixels) pixel *= sensitivity_;
  return image;
}

uint64_t Accumulation::nonfinite_samples() {
  return static_cast<uint64_t>(memory_->read(Span{film_.nonfinite, 1}).front());
}

}  // namespace sundog
