#include "app/soak/frame_checker.h"

#include "core/stopwatch.h"

namespace sundog {
namespace {

constexpr uint32_t frames_per_comparison = 4;

}  // namespace

SoakScene::SoakScene(std::string name, const Shot& shot, const SceneRequest& request, const Device& device,
                     CheckedBackend& checked)
    : schedule(std::move(name), shot, request, device.is_gpu()),
      renderer(shot.scene, device),
      probes(checked, renderer, schedule.bounds()) {}

std::optional<Fault> compare_bits(const Image& image, const Image& expected, FaultKind kind, std::string_view story) {
  for (uint32_t pixel = 0; pixel < image.pixels.size(); ++pixel) {
    const Rgb a = image.pixels[pixel], b = expected.pixels[pixel];
    if (!(a == b))
      return Fault{kind, fmt::format("{} ({}, {}, {}), not ({}, {}, {})", story, a.x, a.y, a.z, b.x, b.y, b.z), pixel};
  }
  return std::nullopt;
}

Accumulation& FrameChecker::render(Backend& backend, const SoakScene& scene, const SoakFrame& frame) {
  const RenderMode mode = frame.settings.mode;
  const RenderMode family = is_flat(mode)               ? RenderMode::Opacity
                            : mode == RenderMode::March ? mode
                                                        : RenderMode::PathTrace;
  Accumulation& image = images_.try_emplace({&backend, family}, backend).first->second;
  image.restart(*scene.renderer.scene(), scene.renderer.view(), frame.camera, frame.settings);
  image.render_to(frame.settings.samples, [this](double /*share*/) {
    heartbeat_();
    return true;
  });
  return image;
}

FrameChecker::Result FrameChecker::check(SoakScene& scene, const SoakFrame& frame, Effort effort) {
  const Stopwatch stopwatch;
  checked_.take_longest_launch();
  last_ = &render(checked_, scene, frame);
  Result result{
      .rays = last_->rays(), .seconds = stopwatch.seconds(), .longest_launch = checked_.take_longest_launch()};
  if (!checked_.has_failure() && effort != Effort::RenderOnly)
    result.fault = scene.probes.check(frame, effort == Effort::Replay, heartbeat_);
  if (const std::optional<CheckFailure> failure = checked_.take_failure()) {
    result.fault = {static_cast<FaultKind>(failure->check), failure->describe(),
                    failure->pixel == no_pixel ? std::nullopt : std::optional(failure->pixel)};
  }
  // The unchecked kernels run only on a frame that is known to be safe for them.
  result.was_compared =
      !result.fault &&
      (effort >= Effort::Compare ||
       (effort == Effort::Usual && hash(static_cast<uint32_t>(frame.settings.seed)) % frames_per_comparison == 0));
  if (!result.was_compared) return result;
  Accumulation& plain = render(plain_, scene, frame);
  result.rays += plain.rays();
  result.fault = compare_bits(plain.read_image(), image(), FaultKind::Builds,
                              "unlike their checked build, the kernels that renders use give");
  return result;
}

}  // namespace sundog
