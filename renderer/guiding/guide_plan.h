// When a guide is trained, and with how many paths. The plan does not depend on how many samples the image will get, so
// an image that is resumed with more equals one that had them from the start.
#pragma once

#include "renderer/device_scene.h"

namespace sundog {

/// Training that comes between two of the image's samples. The guide is fitted after each round.
struct Lesson {
  uint32_t rounds = 0, round_paths = 0;

  uint64_t paths() const { return uint64_t{rounds} * round_paths; }
};

class GuidePlan {
 public:
  static constexpr uint32_t never = UINT32_MAX;
  /// Previews and training loops take so few, and do not wait for a lesson unless they ask for one.
  static constexpr uint32_t preview_samples = 4;

  GuidePlan() = default;
  GuidePlan(const FlatScene& scene, const Camera& camera, const RenderSettings& settings);

  /// No lesson comes before this sample.
  uint32_t earliest_sample() const { return earliest_; }
  /// That of the first lesson, given what a few plain paths show: their relative variance and the image's level.
  uint32_t first_sample(double variance, float level) const;
  /// That of the lesson after one at `sample`, with so many paths trained in all.
  uint32_t next_sample(uint32_t sample, uint64_t trained, bool has_paid) const;
  /// `trained` is 0 for a trial.
  Lesson lesson_at(uint32_t sample, uint64_t trained) const;

  bool is_forced = false;
  bool allows_light_paths = false;  ///< They need all pixels to take the same samples.
  uint32_t max_records = 0;         ///< As in TrainingView.

 private:
  uint32_t sample_after(double paths) const;

  double pixels_ = 1;
  float sharpest_radiance_ = 0;  ///< Of the lights that can cast caustics.
  uint32_t earliest_ = never;
};

}  // namespace sundog
