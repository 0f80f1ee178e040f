#include "renderer/accumulation.h"

#include <algorithm>
#include <utility>

#include "core/parallel.h"
#include "renderer/adaptive.h"

namespace sundog {
namespace {

/// On a device that is nearly full the wavefront shrinks, but not below this.
constexpr uint32_t min_capacity = 1 << 16;
/// A flat mode's launch takes this many times a wavefront's paths: they are cheap, and need no memory.
constexpr uint32_t inspection_batches = 8;
/// In wavefronts.
constexpr size_t light_path_turn = 16;

std::string camera_flags(const Camera& camera) {
  const auto text = [](Vec3d v) { return fmt::format("{},{},{}", v.x, v.y, v.z); };
  return fmt::format("--eye {} --target {} --up {} {} {}", text(camera.eye), text(camera.target), text(camera.up),
                     camera.orthographic_size > 0 ? "--ortho" : "--fov",
                     camera.orthographic_size > 0 ? camera.orthographic_size : camera.fov_degrees);
}

}  // namespace

FilmView Accumulation::allocate(const RenderSettings& settings) {
  const FilmSizes sizes(settings, view_);
  const bool marches = settings.mode == RenderMode::March;
  const uint32_t shadows = is_flat(settings.mode) ? 0 : marches ? max_march_shadows + 1 : 1;
  const uint32_t preferred = shadows == 0 ? backend_.preferred_capacity() * inspection_batches
                                          : backend_.preferred_capacity() / (marches ? 4 : 1);
  const auto wanted = static_cast<uint32_t>(
      clamp<uint64_t>(sizes.pixels() * settings.samples, 1, batch_size_ > 0 ? batch_size_ : preferred));
  if (memory_ && buffers_.can_hold(sizes) && shadows == shadows_per_path_ && view_.needs_notes() == has_notes_ &&
      wanted <= wanted_capacity_) {
    // A scene without surfaces never writes these.
    for (const Wavefront& wave : waves_) memory_->clear(wave.shadows.blocked.data, wave.shadows.blocked.size);
    return buffers_.empty_film(*memory_, sizes);
  }
  memory_.reset();
  capacity_ = wanted_capacity_ = wanted;
  shadows_per_path_ = shadows;
  has_notes_ = view_.needs_notes();
  const auto bytes_needed = [&] {
    MemoryEstimate estimate;
    FilmBuffers::allocate(estimate, sizes);
    if (shadows > 0) allocate_wavefront(estimate, capacity_, shadows, has_notes_);
    return estimate.bytes();
  };
  while (capacity_ > min_capacity && bytes_needed() > backend_.free_bytes() / 2) capacity_ /= 2;
  require_room(backend_, bytes_needed(), fmt::format("an image of {}x{}", settings.width, settings.height));
  std::unique_ptr<Memory> memory = backend_.make_memory();
  buffers_ = FilmBuffers::allocate(*memory, sizes);
  waves_.resize(backend_.wavefront_count());
  for (Wavefront& wave : waves_)
    wave = shadows > 0 ? allocate_wavefront(*memory, capacity_, shadows, has_notes_) : Wavefront{};
  memory_ = std::move(memory);
  return buffers_.film(sizes);
}

void Accumulation::restart(const DeviceScene& scene, std::span<const Camera> cameras, const RenderSettings& settings,
                           bool keeps_guide) {
  view_ = views_.make(scene, cameras, settings);
  view_.film = allocate(settings);
  guide_.restart(scene.flat(), cameras.size() == 1 ? GuidePlan(scene.flat(), cameras.front(), settings) : GuidePlan(),
                 view_, keeps_guide);
  view_.noise = {.squared_errors = {buffers_.squared_errors.data, view_.film.stops.size},
                 .gain = is_flat(settings.mode) ? 1 : settings.sensitivity * std::exp2(settings.exposure)};
  view_.film.sensitivity = is_flat(settings.mode) ? 1 : settings.sensitivity;
  noise_ = settings.noise;
  stops_.assign(view_.film.stops.size, 0);
  list_running_pixels();
  paths_ = rays_ = 0;
  camera_ = cameras.front();
  prepare_stages(backend_, view_);
  backend_.wait();  // until the buffers are cleared, which is no part of sampling
}

void Accumulation::start_at(uint32_t sample) {
  if (paths_ > 0 || sample > max_samples) fail("the image cannot start at sample {}", sample);
  if (noise_ > 0 && sample > 0) fail("adaptive sampling needs all of a pixel's samples, from the first");
  view_.film.first_sample = sample;
  paths_ = pixels() * sample;
}

Span<int64_t> Accumulation::plane(FilmPlane which) const {
  const FilmView& film = view_.film;
  switch (which) {
    case FilmPlane::Fine: return {film.fine.data, 3 * pixels()};
    case FilmPlane::Coarse: return {film.coarse.data, 3 * pixels()};
    case FilmPlane::Coverage: return film.coverage;
    case FilmPlane::GroundFine: return film.ground_fine;
    case FilmPlane::GroundCoarse: return film.ground_coarse;
    case FilmPlane::Half: return film.half;
    case FilmPlane::LayerFine: return film.layer_fine;
    case FilmPlane::LayerCoarse: return film.layer_coarse;
    case FilmPlane::Stops: break;
  }
  return film.stops;
}

FilmState Accumulation::save() {
  FilmState film{.width = static_cast<int>(view_.width),
                 .height = static_cast<int>(view_.height),
                 .first_path = pixels() * view_.film.first_sample,
                 .end_path = paths_,
                 .rays = rays_,
                 .nonfinite_samples = nonfinite_samples(),
                 .sensitivity = view_.film.sensitivity,
                 .is_cut_out = view_.film.is_cut_out,
                 .layers = view_.film.layers};
  for (const auto& [name, which] : film_planes) film.plane(which) = memory_->read(plane(which));
  return film;
}

void Accumulation::restore(const FilmState& film) {
  validate_film(film, "the saved film");
  if (film.width != static_cast<int>(view_.width) || film.pixels() != pixels())
    fail("the saved film is {}x{}, and the image {}x{}", film.width, film.height, view_.width, view_.height);
  for (const auto& [name, which] : film_planes) {
    const bool lacks_only_tint =
        film.plane(which).size() == plane_size(FilmPlane::GroundFine, film.width, film.height) &&
        film.plane(which).size() < plane(which).size;
    if (film.plane(which).size() != plane(which).size && !lacks_only_tint)
      fail("the saved film {} the plane '{}', so it was made with other settings", film.has(which) ? "has" : "lacks",
           name);
  }
  for (const auto& [name, which] : film_planes) {
    if (film.has(which))
      memory_->upload(plane(which).data, film.plane(which).data(), film.plane(which).size() * sizeof(int64_t));
  }
  memory_->upload(view_.film.nonfinite, &film.nonfinite_samples, sizeof(int64_t));
  view_.film.first_sample = static_cast<uint32_t>(film.first_path / pixels());
  paths_ = film.end_path;
  rays_ = film.rays;
  stops_ = film.plane(FilmPlane::Stops);
  list_running_pixels();
}

TracedPaths Accumulation::run(const RenderView& view, uint64_t first, uint64_t end,
                              const std::function<bool(double)>& on_progress, const BesideLastPaths& beside) {
  PathSource source(end, on_progress, first);
  source.beside_last_paths = beside;
  std::atomic<uint64_t> rays = 0;
  const auto run_wave = [&](size_t i) {
    rays += shadows_per_path_ > 0 ? run_wavefront(backend_, *memory_, view, waves_[i], source, pace_)
                                  : run_inspection(backend_, *memory_, view, capacity_, source, pace_);
  };
  try {
    parallel_for(waves_.size(), run_wave);
  } catch (const DeviceFault& fault) {
    throw DeviceFault(fmt::format("{}, with {} --size {}x{} --seed {} --mode {}", fault.what(), camera_flags(camera_),
                                  view_.width, view_.height, view_.seed, name_of(render_modes, view_.mode)));
  }
  return {source.started(), rays};
}

/// One for each path from the camera. They land anywhere in the image, so a sample that was begun is finished first.
void Accumulation::add_light_paths(uint64_t first) {
  const TracedPaths rest = run(view_, paths_, (paths_ + pixels() - 1) / pixels() * pixels());
  paths_ = rest.end;
  RenderView view = view_;
  view.seed = ~view_.seed;
  view.film = {.fine = view_.film.fine, .coarse = view_.film.coarse, .nonfinite = view_.film.nonfinite};
  view.has_own_background = false;
  view.start_at_lights();
  rays_ += rest.rays + run(view, first, paths_).rays;
}

void Accumulation::run_to(uint32_t samples, const std::function<bool(double)>& on_progress,
                          const BesideLastPaths& beside) {
  if (noise_ == 0) {
    const TracedPaths traced = run(view_, paths_, pixels() * samples, on_progress, beside);
    const uint64_t first = std::exchange(paths_, traced.end);
    rays_ += traced.rays;
    if (view_.light_paths.is_in_use()) add_light_paths(first);
    return;
  }
  const uint64_t running = places_.size();
  const auto index = static_cast<uint64_t>(std::ranges::lower_bound(places_, paths_ % pixels()) - places_.begin());
  const auto [next, rays] = run(view_, paths_ / pixels() * running + index, running * samples, on_progress, beside);
  rays_ += rays;
  paths_ = next / running * pixels() + (next % running == 0 ? 0 : places_[next % running]);
}

void Accumulation::render_to(uint32_t samples, const std::function<bool(double)>& on_progress,
                             const BesideLastPaths& beside) {
  const double first = view_.film.first_sample;
  while (!has_reached(samples)) {
    if (noise_ > 0 && places_.empty()) {
      paths_ = pixels() * samples;
      return;
    }
    const uint32_t round_end = noise_ > 0 ? round_of_sample(static_cast<uint32_t>(paths_ / pixels())).end : UINT32_MAX;
    bool goes_on = true;
    const auto report = [&](double reached) {
      return goes_on = !on_progress || on_progress(max(reached - first, 0.0) / (samples - first));
    };
    const auto train = [&](const RenderView& view, uint64_t from, uint64_t to) {
      return run(view, from, to,
                 [&](double /*share*/) { return report(static_cast<double>(paths_) / static_cast<double>(pixels())); });
    };
    const uint32_t sample = this->samples();
    uint32_t end = guide_.prepare(sample, min(samples, round_end), train, view_);
    if (end == sample) return;
    // Light paths cannot be interrupted, so they follow the camera's in short turns.
    if (view_.light_paths.is_in_use())
      end = min(end,
                sample + static_cast<uint32_t>(max<size_t>(light_path_turn * capacity_ * waves_.size() / pixels(), 1)));
    run_to(end, [&](double share) { return report(share * end); }, beside);
    if (has_reached(round_end)) stop_quiet_pixels();
    if (!goes_on) return;
  }
}

void Accumulation::stop_quiet_pixels() {
  const SampleRound round = round_of_sample(static_cast<uint32_t>(paths_ / pixels()) - 1);
  view_.noise.samples = round.end;
  view_.noise.latest_half_samples = round.half_samples;
  backend_.run(Stage::EstimateNoise, view_, {}, static_cast<uint32_t>(stops_.size()));
  if (round.end < min_adaptive_samples) return;
  stop_quiet_tiles(memory_->read(view_.noise.squared_errors), square(noise_), view_.width, round.end, stops_);
  memory_->upload(view_.film.stops.data, stops_.data(), stops_.size() * sizeof(int64_t));
  list_running_pixels();
}

void Accumulation::list_running_pixels() {
  if (noise_ == 0) return;
  places_ = running_places(stops_, view_.width, view_.height);
  view_.noise.places = {buffers_.places.data, places_.size() < pixels() ? places_.size() : 0};
  if (!view_.noise.places.empty())
    memory_->upload(buffers_.places.data, places_.data(), places_.size() * sizeof(uint32_t));
}

uint64_t Accumulation::traced_paths() const {
  if (noise_ == 0) return paths_ - pixels() * view_.film.first_sample;
  const FilmView film{.stops = {const_cast<int64_t*>(stops_.data()), stops_.size()}};
  uint64_t total = 0;
  for (uint32_t order = 0; order < pixels(); ++order)
    total += samples_taken(film, view_.width, view_.height, paths_, order);
  return total;
}

void Accumulation::resolve(const DeviceFrames& frames) {
  view_.film.alpha = frames.alpha;
  backend_.resolve(view_, paths_, frames.color);
  for (uint32_t index = 0; index < frames.layers.size(); ++index) {
    RenderView view = view_;
    view.film = view_.film.layer(index);
    backend_.resolve(view, paths_, frames.layers[index]);
  }
  backend_.wait();
}

uint64_t Accumulation::nonfinite_samples() { return static_cast<uint64_t>(memory_->read(buffers_.nonfinite).front()); }

}  // namespace sundog
