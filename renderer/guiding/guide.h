// Trains a guide between an image's samples, and decides whether they use it.
//
// Training has paths of its own, which add nothing to the film. What a sample's guide holds therefore follows from the
// scene, the camera, the settings and the sample's number alone, and a shard or a resumed render learns it again.
#pragma once

#include "renderer/guiding/guide_plan.h"
#include "renderer/guiding/guide_tree.h"

namespace sundog {

/// How far a run of path numbers came.
struct TracedPaths {
  uint64_t end, rays;
};

class Guide {
 public:
  /// Runs the path numbers [first, end) of a view, and may stop early.
  using Tracer = std::function<TracedPaths(const RenderView&, uint64_t first, uint64_t end)>;

  explicit Guide(Backend& backend) : backend_(backend) {}

  /// For a new image of one camera. The scene must outlive it. With `keeps_cells`, it is the scene of the last image,
  /// and what was learned there is used from the first sample on.
  void restart(const FlatScene& scene, const GuidePlan& plan, const RenderView& view, bool keeps_cells);

  /// Does the training that the samples from `first` on need, and sets up their view. Returns the sample, at most
  /// `end`, up to which that holds. If tracing stopped early it returns `first`, and the next call goes on from there.
  uint32_t prepare(uint32_t first, uint32_t end, const Tracer& trace, RenderView& view);

  bool is_in_use() const { return is_in_use_; }
  bool traces_light_paths() const { return light_paths_.is_in_use(); }
  size_t device_bytes() const;

 private:
  /// Of one sample of a pixel.
  struct Efficiency {
    double variance = 0;       ///< Relative. A group with one bright sample counts little more than 30.
    double full_variance = 0;  ///< The same, relative to a block of groups. That counts rare light up to 250.
    double rays = 0;
  };

  // Each of these returns false if tracing stopped early.
  bool probe(const Tracer& trace);
  bool take_lesson(const Tracer& trace);
  bool try_light_paths(uint32_t paths, const Tracer& trace);
  bool trace_round(const RenderView& view, const Tracer& trace);

  void forget();
  RenderView training_view(uint32_t paths, uint32_t records);
  /// The mean and the variance of each group of the round that was just traced.
  std::vector<Vec2> judge(RenderView view);
  /// Also ends the round.
  Efficiency efficiency_of(std::span<const Vec2> groups);
  GuideView learned() const;

  Backend& backend_;
  const FlatScene* scene_ = nullptr;
  GuidePlan plan_;
  RenderView view_;
  std::unique_ptr<Memory> record_memory_, light_memory_;
  TrainingView buffers_;
  std::unique_ptr<GuideTree> tree_;
  LightPathView light_paths_, tried_light_paths_;
  Efficiency latest_;
  double unguided_cost_ = 0, least_cost_ = 0;  ///< Variance times rays, in a trial's first round and in its best.
  float level_ = 1;
  uint32_t lesson_sample_ = GuidePlan::never;  ///< Of the next lesson.
  uint32_t lesson_rounds_ = 0;                 ///< Those of it that are done.
  uint32_t learned_rounds_ = 0, rounds_ = 0;   ///< Of all lessons, and with the probes too.
  uint64_t trained_ = 0;                       ///< The paths of the lessons that are done, since the last trial.
  TracedPaths round_{};                        ///< The one under way.
  bool has_probed_ = false, is_in_use_ = false;
};

}  // namespace sundog
