#include "app/viewer/live_denoiser.h"

#include <algorithm>

namespace sundog {
namespace {

/// Guides are rendered in bands of about so many pixels, and a move of the camera waits for one at most.
constexpr int gpu_guide_band = 1 << 17, cpu_guide_band = 1 << 12;

}  // namespace

LiveDenoiser::LiveDenoiser(const Device& device, std::function<void()> on_done)
    : device_(device), on_done_(std::move(on_done)), pass_renderer_(device.backend()) {}

void LiveDenoiser::restart() {
  albedo_ = normal_ = {};
  started_samples_ = 0;
}

bool LiveDenoiser::wants(uint32_t samples, uint32_t target) const {
  return !job_.valid() && samples > started_samples_ && (samples >= 2 * started_samples_ || samples >= target);
}

bool LiveDenoiser::render_guides(const Renderer& renderer, Camera camera, RenderSettings settings,
                                 const std::function<bool()>& goes_on) {
  const int height = settings.height,
            rows = max((device_.is_gpu() ? gpu_guide_band : cpu_guide_band) / settings.width, 1);
  const Camera::Window whole = camera.window.value_or(default_window(static_cast<double>(settings.width) / height));
  const auto level = [&](int row) { return std::lerp(whole.top, whole.bottom, static_cast<double>(row) / height); };
  Image albedo(settings.width, height), normal(settings.width, height);
  for (int top = 0; top < height; top += rows) {
    if (!goes_on()) return false;
    settings.height = min(rows, height - top);
    camera.window = {whole.left, whole.right, level(top + settings.height), level(top)};
    const PassResult band = pass_renderer_.render(*renderer.scene(), renderer.view(), camera, settings, {}, true);
    std::ranges::copy(band.guide_albedo.pixels, &albedo.at(0, top));
    std::ranges::copy(band.guide_normal.pixels, &normal.at(0, top));
  }
  albedo_ = std::move(albedo);
  normal_ = std::move(normal);
  return true;
}

void LiveDenoiser::start(Result noisy, const Renderer& renderer, const Camera& camera, const RenderSettings& settings,
                         const std::function<bool()>& goes_on) {
  if (albedo_.pixels.empty() && !render_guides(renderer, camera, settings, goes_on)) return;
  started_samples_ = noisy.samples;
  Rendering rendering{.image = std::move(noisy.image), .guide_albedo = albedo_, .guide_normal = normal_};
  job_ =
      std::async(std::launch::async, [this, goes_on, samples = noisy.samples, work = std::move(rendering)]() mutable {
        const std::shared_ptr<void> at_end(nullptr, [this](void* /*nothing*/) {
          has_result_ = true;
          on_done_();
        });
        const std::optional<int> gpu = device_.is_gpu() ? std::optional(device_.backend().gpu_index()) : std::nullopt;
        Denoiser& denoiser = denoiser_ ? *denoiser_ : denoiser_.emplace(gpu, Denoiser::Use::Preview);
        return denoiser.denoise(work, goes_on) ? std::optional(Result{std::move(work.image), samples}) : std::nullopt;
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
