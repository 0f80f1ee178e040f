#include "session/render_session.h"

#include <algorithm>
#include <utility>

#include "core/stopwatch.h"
#include "renderer/pass_renderer.h"

namespace sundog {

RenderFigures& RenderFigures::operator+=(const RenderFigures& more) {
  paths += more.paths;
  rays += more.rays;
  nonfinite_samples += more.nonfinite_samples;
  sampling_seconds += more.sampling_seconds;
  return *this;
}

RenderSession::RenderSession(Device device, uint32_t batch_size)
    : device_(std::move(device)), film_(device_.backend(), batch_size), pass_views_(device_.backend()) {}

void RenderSession::commit(const Scene& scene, Warnings& warnings, BuildGoal goal) {
  goal.make_store = [this] { return device_.backend().make_tree_store(); };
  commit(std::make_shared<const FlatScene>(scene, warnings,
                                           FlatRequest{std::move(goal), scene_ ? &scene_->flat() : nullptr}));
}

void RenderSession::commit(std::shared_ptr<const FlatScene> flat) {
  commit(std::make_shared<const DeviceScene>(std::move(flat), device_, scene_.get()));
}

void RenderSession::commit(std::shared_ptr<const DeviceScene> scene) {
  scene_ = std::move(scene);
  started_.reset();
}

const DeviceScene& RenderSession::committed() const {
  if (!scene_) fail("no scene has been committed");
  return *scene_;
}

/// Small images share a film, so that their paths fill the wavefront. Adaptive sampling, a slice and a guide go by one
/// camera.
size_t RenderSession::images_at_once(std::span<const Camera> cameras, const RenderSettings& settings) const {
  const auto may_be_guided = [&](const Camera& camera) {
    return GuidePlan(committed().flat(), camera, settings).earliest_sample() < settings.samples;
  };
  if (settings.noise > 0 || is_flat(settings.mode) || std::ranges::any_of(cameras, may_be_guided)) return 1;
  return max<size_t>(device_.backend().preferred_capacity() / (static_cast<size_t>(settings.width) * settings.height),
                     1);
}

DeviceFrames RenderSession::render(std::span<const Camera> cameras, const RenderSettings& settings,
                                   const Progress& progress) {
  const DeviceScene& scene = committed();
  require_image_size(settings.width, settings.height, "the render settings");
  // Asking what is free takes longer than a small render, whose allocation reports its own failure.
  DeviceFrames estimate(std::make_shared<MemoryEstimate>(), cameras.size(), settings);
  estimate.allocate_color(settings);
  estimate.allocate_passes(settings);
  if (estimate.bytes() > size_t{1} << 30) require_room(device_.backend(), estimate.bytes(), "the result");
  DeviceFrames frames(device_.backend().make_memory(), cameras.size(), settings);
  frames.allocate_color(settings);
  frames.allocate_passes(settings);
  figures_ = {};
  RenderFigures total;
  bool goes_on = true;
  const size_t at_once = images_at_once(cameras, settings);
  for (size_t first = 0, count = 0; first < cameras.size() && goes_on; first += count) {
    count = min(at_once, cameras.size() - first);
    started_.reset();
    film_.restart(scene, cameras.subspan(first, count), settings);
    started_ = settings;
    const DeviceFrames part = frames.part(first, count);
    bool has_passes = false;
    const auto add_passes = [&](SideQueue* side) {
      if (!std::exchange(has_passes, true)) sundog::render_passes(device_.backend(), film_.view(), part.passes, side);
    };
    const auto report = [&](double share) {
      const double done = static_cast<double>(first) + share * static_cast<double>(count);
      return goes_on = !progress || progress(done / static_cast<double>(cameras.size()));
    };
    refine(settings.samples, report, [&](SideQueue& side) { add_passes(&side); });
    total += std::exchange(figures_, {});
    std::ranges::fill(std::span(frames.samples).subspan(first, count), film_.samples());
    film_.resolve(part);
    add_passes(nullptr);
  }
  started_.reset();
  figures_ = total;
  return frames;
}

DeviceFrames RenderSession::render_passes(const Camera& camera, const RenderSettings& settings,
                                          uint32_t guide_samples) {
  const RenderView view = pass_views_.make(committed(), {&camera, 1}, settings);
  DeviceFrames frames(device_.backend().make_memory(), 1, settings);
  frames.allocate_passes(settings);
  frames.passes.guide_samples = guide_samples;
  sundog::render_passes(device_.backend(), view, frames.passes);
  return frames;
}

void RenderSession::restart(const Camera& camera, const RenderSettings& settings, Learning learning) {
  const bool keeps_guide = learning == Learning::Kept && started_ && started_->max_depth == settings.max_depth;
  started_.reset();
  figures_ = {};
  film_.restart(committed(), {&camera, 1}, settings, keeps_guide);
  started_ = settings;
}

const RenderSettings& RenderSession::started() const {
  if (!started_) fail("no image has been started since the last commit or render");
  return *started_;
}

Accumulation& RenderSession::film() {
  started();
  return film_;
}

void RenderSession::refine(uint32_t samples, const Progress& progress, const BesideLastPaths& beside) {
  const uint64_t paths = film().traced_paths(), rays = film_.rays();
  const Stopwatch stopwatch;
  film_.render_to(samples, progress, beside);
  figures_.sampling_seconds += stopwatch.seconds();
  figures_.paths += film_.traced_paths() - paths;
  figures_.rays += film_.rays() - rays;
  figures_.nonfinite_samples = film_.nonfinite_samples();
}

DeviceFrames RenderSession::develop() {
  DeviceFrames frames(device_.backend().make_memory(), 1, started());
  frames.allocate_color(started());
  frames.samples = {film_.samples()};
  film_.resolve(frames);
  return frames;
}

DeviceFrames RenderSession::develop_with_passes() {
  DeviceFrames frames = develop();
  frames.allocate_passes(started());
  sundog::render_passes(device_.backend(), film_.view(), frames.passes);
  return frames;
}

size_t RenderSession::device_bytes() const { return (scene_ ? scene_->bytes() : 0) + film_.device_bytes(); }

}  // namespace sundog
