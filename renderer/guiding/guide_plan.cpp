#include "renderer/guiding/guide_plan.h"

#include "renderer/guiding/light_path_sources.h"
#include "shaders/lights.h"
#include "shaders/path.h"

namespace sundog {
namespace {

/// A guide needs about this many training paths to be of use, whatever the size of the image.
constexpr double useful_paths = 4e6, max_training_paths = 64e6;
/// A trial waits for so many of the image's own paths: few if the image is noisy, more if it may hide rare caustics,
/// and otherwise enough to make its cost slight.
constexpr double paths_if_noisy = useful_paths / 2, paths_if_caustic = 6 * useful_paths,
                 paths_if_quiet = 100 * useful_paths;
/// An image whose samples have less relative variance than this is soon clean as it is.
constexpr double noisy_variance = 1.2;
/// A light so much brighter than the image makes fireflies of its caustics.
constexpr float firefly_contrast = 1000;
/// They take 64 bytes each.
constexpr double max_round_records = 6 << 20;

/// Seen from outside, under a sky or a sun, a scene seldom hides its light.
bool is_in_the_open(const FlatScene& scene, const Camera& camera) {
  const Boxd& bounds = scene.bounds();
  return scene.lights().at_infinity > 0 && !(min(max(camera.eye, bounds.low), bounds.high) == camera.eye);
}

float sharpest_radiance(const FlatScene& scene) {
  if (!may_focus_light(scene)) return 0;
  const FlatLights& lights = scene.lights();
  float most = 0;
  for (const Emission& emission : lights.sources.emissions) most = max(most, average(emission.radiance.value));
  for (const Light& light : std::span(lights.lights).first(lights.at_infinity)) {
    if (light.kind == Light::Kind::Distant && light.distant.cap_height > 0)
      most = max(most, average(distant_disc(light.distant).radiance));
  }
  return most;
}

}  // namespace

GuidePlan::GuidePlan(const FlatScene& scene, const Camera& camera, const RenderSettings& settings)
    : is_forced(settings.guiding == Guiding::On),
      allows_light_paths(settings.noise == 0),
      max_records(scene.media().empty() || settings.max_depth <= 16 ? 8 : 12),
      pixels_(static_cast<double>(settings.width) * settings.height) {
  if (settings.guiding_in_mode() == Guiding::Off || settings.max_depth == 0) return;
  const bool is_open = is_in_the_open(scene, camera);
  earliest_ = is_forced ? 0 : sample_after(is_open ? paths_if_quiet : paths_if_noisy);
  if (!is_open && settings.clamp == infinity) sharpest_radiance_ = sharpest_radiance(scene);
}

uint32_t GuidePlan::sample_after(double paths) const {
  uint32_t sample = preview_samples;
  while (sample * pixels_ < paths) sample *= 2;
  return sample;
}

uint32_t GuidePlan::first_sample(double variance, float level) const {
  if (is_forced || variance >= noisy_variance) return earliest_;
  return sample_after(sharpest_radiance_ > firefly_contrast * level ? paths_if_caustic : paths_if_quiet);
}

uint32_t GuidePlan::next_sample(uint32_t sample, uint64_t trained, bool has_paid) const {
  if (!has_paid) return sample < sample_after(paths_if_quiet) ? sample_after(paths_if_quiet) : never;
  if (static_cast<double>(trained) >= max_training_paths || sample >= max_samples) return never;
  return max(sample, preview_samples) * (sample <= earliest_ ? 32 : 8);
}

Lesson GuidePlan::lesson_at(uint32_t sample, uint64_t trained) const {
  const double before = max(sample, preview_samples) * pixels_, so_far = static_cast<double>(trained);
  const double paths =
      trained == 0 ? min(useful_paths, 4 * before) : min(max(before / 10, so_far), max_training_paths - so_far);
  // What is learned in one round reaches about one bounce further in the next.
  const double rounds = max(trained == 0 ? 5.0 : 2.0, std::ceil(paths * max_records / max_round_records));
  const auto groups = static_cast<uint32_t>(std::ceil(paths / rounds / TrainingView::group_size));
  return {static_cast<uint32_t>(rounds), groups * TrainingView::group_size};
}

}  // namespace sundog
