#include "app/viewer/render_thread.h"

#include "formats/image/backdrop.h"

namespace sundog {
namespace {

// Seconds. A CPU aims at 20 frames a second.
constexpr double cpu_frame_time = 0.04, refining_time = 0.025;
/// A reduced image waits so long for the next move before the full one starts.
constexpr double settling_time = 0.1;
constexpr double showing_time = 0.02;
/// The camera rests so long before the denoiser starts.
constexpr double resting_time = 0.2;

std::chrono::duration<double> span_of(double seconds) { return std::chrono::duration<double>(seconds); }

}  // namespace

RenderThread::RenderThread(const Device& device, std::function<void()> wake, double answer_seconds)
    : wake_(std::move(wake)),
      session_(device),
      motion_scale_(device.is_gpu() ? answer_seconds : cpu_frame_time, device.is_gpu() ? 1 : 0),
      denoiser_(device,
                [this] {
                  const std::scoped_lock lock(mutex_);
                  changed_.notify_all();
                }),
      thread_([this] { run(); }) {}

RenderThread::~RenderThread() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
    ++latest_;
  }
  changed_.notify_all();
  thread_.join();
}

uint64_t RenderThread::submit(const std::shared_ptr<LoadedScene>& scene,
                              const std::shared_ptr<const Assembly>& assembly, const Document& document) {
  Request next{scene, assembly, document, edits_key(document), sampling_key(document)};
  next.document.denoises &= !is_flat(document.settings.mode);
  next.document.denoises_motion &= !is_flat(document.settings.mode);
  const std::scoped_lock lock(mutex_);
  denoises_ = next.may_denoise();
  const bool switches = next.document.denoises != request_.document.denoises ||
                        next.document.denoises_motion != request_.document.denoises_motion;
  has_followed_denoiser_ &= !switches;
  // A lower target may be passed already, by the samples that are done or the batch that runs, which at most doubles
  // them.
  const bool restarts = assembly != request_.assembly || next.edits != request_.edits ||
                        next.sampling != request_.sampling || (switches && !error_.empty()) ||
                        (document.settings.samples < request_.document.settings.samples &&
                         document.settings.samples <= 2 * samples_done_ + 1);
  if (!restarts && !switches && document.settings.samples == request_.document.settings.samples) return request_.number;
  latest_ = next.number = request_.number + (restarts ? 1 : 0);
  request_ = std::move(next);
  changed_.notify_all();
  return request_.number;
}

void RenderThread::await_answer(double seconds) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, span_of(seconds), [this] { return answered_ == request_.number; });
}

void RenderThread::frame_was_shown() {
  const std::scoped_lock lock(mutex_);
  is_shown_ = true;
  changed_.notify_all();
}

void RenderThread::set_paused(bool is_paused) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(is_paused_, is_paused) != is_paused) changed_.notify_all();
}

RenderedFrame RenderThread::frame() {
  const std::scoped_lock lock(frame_mutex_);
  return frame_;
}

std::string RenderThread::error() {
  const std::scoped_lock lock(mutex_);
  return error_;
}

bool RenderThread::has_work() const {
  const bool can_improve =
      samples_done_ < request_.document.settings.samples || !has_followed_denoiser_ || denoiser_.has_result();
  return !is_paused_ && (answered_ != request_.number || (request_.scene && error_.empty() && can_improve));
}

void RenderThread::run() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return is_stopping_ || has_work(); });
    if (is_stopping_) return;
    const Request request = request_;
    const bool is_new = answered_ != request.number;
    const bool needs_samples = samples_done_ < request.document.settings.samples;
    has_followed_denoiser_ = !is_new || !request.may_denoise();
    std::string error;
    lock.unlock();
    try {
      if (is_new) {
        answer(request);
      } else {
        if (needs_samples) refine(request);
        follow_denoiser(request);
      }
    } catch (const std::exception& failure) {
      error = failure.what();
    }
    lock.lock();
    error_ = error;
    answered_ = request.number;
    samples_done_ = is_reduced_ || !error.empty() ? 0 : session_.film().samples();
    is_shown_ = false;
    changed_.notify_all();
    wake_();
    if (!is_new) continue;
    // The next move is likely to follow at once, and should not find the device busy.
    const auto has_moved = [&] { return is_stopping_ || request_.number != request.number; };
    changed_.wait_for(lock, span_of(showing_time), [&] { return is_shown_ || has_moved(); });
    changed_.wait_for(lock, span_of(is_reduced_ ? settling_time : showing_time), has_moved);
  }
}

void RenderThread::apply_edits(const Request& request) {
  if (request.scene != scene_) {
    applied_edits_ = edits_key(request.scene->document);
    scene_ = request.scene;
    assembly_ = scene_->assembly;
    session_.commit(scene_->on_device);
  }
  if (request.edits == applied_edits_ && request.assembly == assembly_) return;
  applied_edits_.clear();  // the ground may change even if the rest fails
  Warnings repeated;
  session_.commit(scene_->edited(*request.assembly, request.document, repeated), repeated);
  scene_->on_device = session_.scene();
  assembly_ = request.assembly;
  applied_edits_ = request.edits;
}

void RenderThread::start_image(const Request& request, double scale) {
  started_ = request.document.settings;
  started_.ground = scene_->ground;
  started_.shutter = scene_->document.settings.shutter;  // another one is still being loaded for
  if (started_.background.file == backdrop_.file && backdrop_.plate) started_.background.plate = backdrop_.plate;
  load_display_files(started_);
  backdrop_ = started_.background;
  started_camera_ = request.document.camera;
  is_reduced_ = scale < 1;
  if (is_reduced_) {
    started_camera_.window = started_camera_.window_for(started_.width, started_.height);
    started_.width = max(static_cast<int>(started_.width * scale), 1);
    started_.height = max(static_cast<int>(started_.height * scale), 1);
  }
  started_.samples = max_samples;  // so that the queues are sized once
  session_.restart(started_camera_, started_, Learning::Kept);
}

bool RenderThread::denoises_motion(const Request& request) {
  return request.document.denoises_motion && motion_denoiser_.is_ready(session_.device());
}

void RenderThread::answer(const Request& request) {
  denoiser_.restart();
  since_answer_ = {};
  apply_edits(request);
  const RenderSettings& settings = request.document.settings;
  start_image(request,
              motion_scale_.choose(static_cast<double>(settings.width) * settings.height, since_answer_.seconds()));
  session_.refine(1);
  const RenderFigures figures = session_.figures();
  const auto pixels = static_cast<double>(figures.paths);
  sample_cost_ = figures.sampling_seconds / pixels;
  rays_per_second_ = static_cast<double>(figures.rays) / figures.sampling_seconds;
  std::optional<DeviceFrames> denoised;
  if (denoises_motion(request)) {
    const Stopwatch stopwatch;
    motion_denoiser_.denoise(denoised.emplace(session_.develop()), session_, started_camera_, started_);
    if (std::exchange(denoised_pixels_, figures.paths) == figures.paths) denoising_cost_ = stopwatch.seconds() / pixels;
  }
  motion_scale_.note(figures.sampling_seconds + (denoised ? denoising_cost_ * pixels : 0), pixels);
  publish(request, denoised);
}

void RenderThread::refine(const Request& request) {
  if (is_reduced_) start_image(request, 1);
  const Accumulation& film = session_.film();
  const auto pixels = static_cast<double>(film.pixels());
  const uint64_t paths = film.paths(), rays = film.rays(), done = film.samples();
  const auto more =
      static_cast<uint64_t>(clamp(refining_time / (sample_cost_ * pixels), 1.0, static_cast<double>(done + 1)));
  const Stopwatch stopwatch;
  session_.refine(static_cast<uint32_t>(min<uint64_t>(done + more, request.document.settings.samples)),
                  [&](double /*share*/) { return latest_ == request.number; });
  if (latest_ != request.number || film.paths() == paths) return;
  sample_cost_ = stopwatch.seconds() / static_cast<double>(film.paths() - paths);
  rays_per_second_ = static_cast<double>(film.rays() - rays) / stopwatch.seconds();
  if (!shows_denoised_) publish(request);
}

/// Once a denoised image is shown, only a better one replaces it.
void RenderThread::follow_denoiser(const Request& request) {
  const std::optional<DeviceFrames> denoised = denoiser_.take();
  if (latest_ != request.number) return;
  const uint32_t samples = session_.film().samples(), target = request.document.settings.samples;
  if (!request.document.denoises && !(samples < target && denoises_motion(request))) {
    denoiser_.restart();
    if (shows_denoised_) publish(request);
    return;
  }
  if (denoised) publish(request, denoised);
  if (!denoiser_.wants(samples, target) || (samples < target && since_answer_.seconds() < resting_time)) return;
  denoiser_.start(session_.develop(), session_, request.document.camera, started_,
                  request.document.denoises ? 0 : static_cast<float>(samples) / static_cast<float>(target),
                  [this, number = request.number] { return latest_ == number && denoises_; });
}

void RenderThread::publish(const Request& request, const std::optional<DeviceFrames>& denoised) {
  const DeviceFrames image = denoised ? *denoised : session_.develop();
  shows_denoised_ = denoised.has_value();
  RenderedFrame next{.request = request.number,
                     .image = image,
                     .is_reduced = is_reduced_,
                     .samples = image.samples.front(),
                     .rays_per_second = rays_per_second_,
                     .device_bytes = session_.device_bytes() + 2 * image.memory->bytes(),
                     .nonfinite_samples = session_.figures().nonfinite_samples,
                     .scene = session_.scene(),
                     .assembly = assembly_,
                     .ground = started_.ground,
                     .is_denoised = shows_denoised_,
                     .shown = image.display(started_, any_glows(session_.scene()->flat().media()))};
  const std::scoped_lock lock(frame_mutex_);
  next.serial = frame_.serial + 1;
  std::swap(frame_, next);
}

}  // namespace sundog
