#include "app/soak/frame_checker.h"

#include <utility>

#include "bvh/validate.h"
#include "core/stopwatch.h"

namespace sundog {
namespace {

constexpr uint32_t frames_per_comparison = 4;
/// A scene of this many primitives is built afresh in every other turn, and a larger one more rarely.
constexpr size_t primitives_per_fresh_build = 100'000;

}  // namespace

SoakScene::SoakScene(std::string name, Scene scene, const Shot& shot, const SceneRequest& request, const Device& device,
                     CheckedBackend& checked)
    : as_loaded(std::make_shared<DeviceScene>(shot.scene, device)),
      schedule(std::move(name), shot, request, as_loaded),
      edits(std::move(scene), schedule.bounds(), request.render.values().seed),
      probes(checked, as_loaded, schedule.bounds()) {}

std::optional<Fault> compare_bits(const Image& image, const Image& expected, FaultKind kind, std::string_view story) {
  for (uint32_t pixel = 0; pixel < image.pixels.size(); ++pixel) {
    const Rgb a = image.pixels[pixel], b = expected.pixels[pixel];
    if (!(a == b))
      return Fault{kind, fmt::format("{} ({}, {}, {}), not ({}, {}, {})", story, a.x, a.y, a.z, b.x, b.y, b.z), pixel};
  }
  return std::nullopt;
}

RenderSession& FrameChecker::render(Backend& backend, std::shared_ptr<const DeviceScene> scene,
                                    const SoakFrame& frame) {
  const RenderMode mode = frame.settings.mode;
  const RenderMode family = is_flat(mode)               ? RenderMode::Opacity
                            : mode == RenderMode::March ? mode
                                                        : RenderMode::PathTrace;
  RenderSession& session = sessions_.try_emplace({&backend, family}, Device(backend)).first->second;
  session.commit(std::move(scene));
  RenderSettings settings = frame.settings;
  if (mode != RenderMode::PathTrace) {
    std::erase_if(settings.passes, is_light);
    settings.light_groups.clear();
  }
  session.restart(frame.camera, settings);
  session.refine(frame.settings.samples, [this](double /*share*/) {
    heartbeat_();
    return true;
  });
  // A GPU has no checked kernels for passes, so they run in the frames that are compared.
  if (!settings.passes.empty() && (&backend == &plain_ || !session.device().is_gpu())) session.develop_with_passes();
  return session;
}

void FrameChecker::release() {
  sessions_.clear();
  last_ = nullptr;
  editor_.commit(std::shared_ptr<const DeviceScene>());
  edited_ = {};
}

void FrameChecker::commit_edit(SoakScene& scene, uint64_t edit) {
  if (edited_ == std::pair<const SoakScene*, uint64_t>(&scene, edit)) return;
  // Not from the scene as loaded, whose arenas would then grow, and stay grown, as if they leaked.
  if (edited_.first != &scene) editor_.commit(std::shared_ptr<const DeviceScene>());
  Warnings repeated;
  editor_.commit(scene.edits.scene_after(edit), repeated);
  edited_ = {&scene, edit};
  heartbeat_();
}

std::optional<Fault> FrameChecker::check_edit(SoakScene& scene, const SoakFrame& frame) {
  const Bvh& bvh = *editor_.scene()->flat().geometry().surfaces;
  if (frame.edit % (Schedule::edited_frames * (1 + bvh.primitives / primitives_per_fresh_build)) != 0)
    return std::nullopt;
  if (const std::optional<std::string> flaw = find_flaw(bvh)) return Fault{FaultKind::Edit, *flaw};
  Warnings repeated;
  RenderSession fresh(editor_.device());
  fresh.commit(scene.edits.scene_after(frame.edit), repeated);
  return compare_bits(render(plain_, fresh.scene(), frame).develop().read_film().image, image(), FaultKind::Edit,
                      "unlike the edited session, a fresh one gives");
}

FrameChecker::Result FrameChecker::check(SoakScene& scene, const SoakFrame& frame, Effort effort) {
  if (frame.edit > 0) commit_edit(scene, frame.edit);
  const std::shared_ptr<const DeviceScene> shown = frame.edit > 0 ? editor_.scene() : scene.as_loaded;
  const Stopwatch stopwatch;
  checked_.take_longest_launch();
  last_ = &render(checked_, shown, frame);
  Result result{
      .rays = last_->figures().rays, .seconds = stopwatch.seconds(), .longest_launch = checked_.take_longest_launch()};
  if (!checked_.has_failure() && effort != Effort::RenderOnly) {
    std::optional<Probes> own;
    Probes& probes = frame.edit > 0 ? own.emplace(checked_, shown, scene.schedule.bounds()) : scene.probes;
    result.fault = probes.check(frame, effort == Effort::Replay, heartbeat_);
    result.brute_force_rays = std::exchange(probes.brute_force_rays, 0);
    result.dense_walk_rays = std::exchange(probes.dense_walk_rays, 0);
  }
  if (const std::optional<CheckFailure> failure = checked_.take_failure()) {
    result.fault = {static_cast<FaultKind>(failure->check), failure->describe(),
                    failure->pixel == no_pixel ? std::nullopt : std::optional(failure->pixel)};
  }
  // The unchecked kernels run only on a frame that is known to be safe for them.
  result.was_compared =
      !result.fault &&
      (effort >= Effort::Compare ||
       (effort == Effort::Usual && hash(static_cast<uint32_t>(frame.settings.seed)) % frames_per_comparison == 0));
  if (result.was_compared) {
    RenderSession& plain = render(plain_, shown, frame);
    result.rays += plain.figures().rays;
    result.fault = compare_bits(plain.develop().read_film().image, image(), FaultKind::Builds,
                                "unlike their checked build, the kernels that renders use give");
  }
  if (!result.fault && frame.edit > 0 && effort != Effort::RenderOnly) result.fault = check_edit(scene, frame);
  return result;
}

}  // namespace sundog
