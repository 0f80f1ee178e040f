#include "app/viewer/live_denoiser.h"

#include "app/messages.h"

#include <algorithm>

namespace sundog {
namespace {

/// Guides are rendered in bands of about so many pixels, and a move of the camera waits for one at most.
constexpr int gpu_guide_band = 1 << 17, cpu_guide_band = 1 << 12;

}  // namespace

LiveDenoiser::LiveDenoiser(Device device, std::function<void()> on_done)
    : device_(std::move(device)), on_done_(std::move(on_done)) {}

void LiveDenoiser::restart() {
  guides_ = {};
  started_samples_ = 0;
}

bool LiveDenoiser::wants(uint32_t samples, uint32_t target) const {
  return !job_.valid() && samples > started_samples_ && (samples >= 2 * started_samples_ || samples >= target);
}

bool LiveDenoiser::render_guides(RenderSession& session, Camera camera, RenderSettings settings,
                                 const std::function<bool()>& goes_on) {
  const int height = settings.height,
            rows = max((device_.is_gpu() ? gpu_guide_band : cpu_guide_band) / settings.width, 1);
  const Camera::Window whole = camera.window_for(settings.width, height);
  const auto level = [&](int row) { return std::lerp(whole.top, whole.bottom, static_cast<double>(row) / height); };
  settings.denoises = true;
  settings.passes = settings.kept_passes = {};
  DeviceFrames guides(device_.backend().make_memory(), 1, settings);
  guides.allocate_passes(settings);
  for (int top = 0; top < height; top += rows) {
    if (!goes_on()) return false;
    settings.height = min(rows, height - top);
    camera.window = {whole.left, whole.right, level(top + settings.height), level(top)};
    const DeviceFrames band = session.render_passes(camera, settings);
    for (const auto guide : {&PassPlanes::guide_albedo, &PassPlanes::guide_normal}) {
      guides.memory->upload(&(guides.passes.*guide).data[static_cast<size_t>(top) * settings.width],
                            (band.passes.*guide).data, band.image_pixels() * sizeof(Rgb));
    }
  }
  guides_ = std::move(guides);
  return true;
}

void LiveDenoiser::start(DeviceFrames image, RenderSession& session, const Camera& camera,
                         const RenderSettings& settings, float kept_share, const std::function<bool()>& goes_on) {
  if (!guides_.memory && !render_guides(session, camera, settings, goes_on)) return;
  started_samples_ = image.samples.front();
  job_ = std::async(std::launch::async, [this, goes_on, kept_share, is_cut_out = settings.is_cut_out(),
                                         image = std::move(image), guides = guides_] {
    const std::shared_ptr<void> at_end(nullptr, [this](void* /*nothing*/) {
      has_result_ = true;
      on_done_();
    });
    if (!denoiser_) denoiser_ = std::make_unique<Denoiser>(device_, print_warning, Denoiser::Use::Preview);
    DeviceFrames with_guides = image;
    with_guides.passes = guides.passes;
    return denoiser_->denoise(with_guides, is_cut_out, goes_on, kept_share) ? std::optional(image) : std::nullopt;
  });
}

std::optional<DeviceFrames> LiveDenoiser::take() {
  if (!has_result_.exchange(false)) return std::nullopt;
  std::optional<DeviceFrames> result = job_.get();
  if (result && started_samples_ > 0) return result;
  started_samples_ = 0;
  return std::nullopt;
}

}  // namespace sundog
