#include "app/viewer/motion_denoiser.h"

#include "app/messages.h"

namespace sundog {
namespace {

/// Enough to soften the edges of a picture that has one sample of its own.
constexpr uint32_t motion_guide_samples = 2;

std::unique_ptr<Denoiser> start_motion_denoiser(const Device& device) try {
  auto denoiser = std::make_unique<Denoiser>(device, print_warning, Denoiser::Use::Motion);
  if (device.is_gpu() && !denoiser->is_on_gpu()) fail("{} cannot use this GPU", denoiser->library());
  return denoiser;
} catch (const Error& error) {
  say("The moving picture is not denoised: {}", error.what());
  return nullptr;
}

}  // namespace

bool MotionDenoiser::is_ready(const Device& device) {
  if (!std::exchange(has_started_, true)) starting_ = std::async(std::launch::async, start_motion_denoiser, device);
  if (starting_.valid() && starting_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    denoiser_ = starting_.get();
  return denoiser_ != nullptr;
}

void MotionDenoiser::denoise(DeviceFrames image, RenderSession& session, const Camera& camera,
                             RenderSettings settings) {
  settings.denoises = true;
  const DeviceFrames guides = session.render_passes(camera, settings, motion_guide_samples);
  image.passes = guides.passes;
  denoiser_->denoise(image, settings.is_cut_out());
}

}  // namespace sundog
