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
  albedo_ = normal_ = {};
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
  Image albedo(settings.width, height), normal(settings.width, height);
  for (int top = 0; top < height; top += rows) {
    if (!goes_on()) return false;
    settings.height = min(rows, height - top);
    camera.window = {whole.left, whole.right, level(top + settings.height), level(top)};
    const PassResult band = session.render_passes(camera, settings).read_passes();
    std::ranges::copy(band.guide_albedo.pixels, &albedo.at(0, top));
    std::ranges::copy(band.guide_normal.pixels, &normal.at(0, top));
  }
  albedo_ = std::move(albedo);
  normal_ = std::move(normal);
  return true;
}

void LiveDenoiser::start(Result noisy, RenderSession& session, const Camera& camera, const RenderSettings& settings,
                         const std::function<bool()>& goes_on) {
  if (albedo_.pixels.empty() && !render_guides(session, camera, settings, goes_on)) return;
  started_samples_ = noisy.samples;
  Rendering rendering{.image = std::move(noisy.image), .guide_albedo = albedo_, .guide_normal = normal_};
  job_ =
      std::async(std::launch::async, [this, goes_on, samples = noisy.samples, work = std::move(rendering)]() mutable {
        const std::shared_ptr<void> at_end(nullptr, [this](void* /*nothing*/) {
          has_result_ = true;
          on_done_();
        });
        if (!denoiser_) denoiser_ = make_denoiser(device_, print_warning, Denoiser::Use::Preview);
        return denoiser_->denoise(work, goes_on) ? std::optional(Result{std::move(work.image), samples}) : std::nullopt;
      });
}

std::optional<LiveDenoiser::Result> LiveDenoiser::take() {
  if (!has_result_.exchange(false)) return std::nullopt;
  std::optional<Result> result = job_.get();
  if (result && started_samples_ > 0) return result;
  started_samples_ = 0;
  return std::nullopt;
}

}  // namespace sundog
