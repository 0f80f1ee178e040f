#include "renderer/guiding/guide.h"

#include <algorithm>
#include <utility>

#include "renderer/guiding/light_path_sources.h"

namespace sundog {
namespace {

constexpr uint32_t probe_paths = 1 << 15, light_probe_paths = 1 << 18;
/// A guided ray costs about this many plain ones, with a margin for the stratification that guiding loses.
constexpr double guided_ray_cost = 1.5;
/// Light paths must spare this many times the variance that would repay their cost, since they add some of their own.
constexpr double least_spared_variance = 5;

}  // namespace

void Guide::restart(const FlatScene& scene, const GuidePlan& plan, const RenderView& view, bool keeps_cells) {
  scene_ = &scene;
  plan_ = plan;
  view_ = view;
  view_.film = {.nonfinite = view.film.nonfinite};
  view_.has_own_background = view_.is_transparent = false;
  if (round_.end > 0) record_memory_.reset();  // its slots are not empty
  round_ = {};
  lesson_sample_ = plan.earliest_sample();
  trained_ = lesson_rounds_ = learned_rounds_ = rounds_ = 0;
  light_paths_ = tried_light_paths_ = {};
  if (!keeps_cells || !is_in_use_ || lesson_sample_ == GuidePlan::never) forget();
  has_probed_ = is_in_use_;
  if (is_in_use_) lesson_sample_ = max(lesson_sample_, GuidePlan::preview_samples);
}

void Guide::forget() {
  tree_.reset();
  is_in_use_ = false;
  learned_rounds_ = 0;
}

size_t Guide::device_bytes() const {
  return (tree_ ? tree_->device_bytes() : 0) + (record_memory_ ? record_memory_->bytes() : 0);
}

RenderView Guide::training_view(uint32_t paths, uint32_t records) {
  const size_t slots = size_t{paths} * (2 * records + 1), all_records = size_t{paths} * records;
  if (!record_memory_ || buffers_.last_depths.size < paths || buffers_.slots.size < slots ||
      buffers_.records.size < all_records) {
    record_memory_.reset();
    std::unique_ptr<Memory> memory = backend_.make_memory();
    buffers_ = {.slots = memory->allocate<int64_t>(slots),
                .records = memory->allocate<VertexRecord>(all_records),
                .last_depths = memory->allocate<uint32_t>(paths),
                .pixel_moments = memory->allocate<Vec2>(paths / TrainingView::group_size)};
    record_memory_ = std::move(memory);
  }
  RenderView view = view_;
  view.seed = ~view_.seed + (uint64_t{rounds_ + 1} << 40);
  view.training = buffers_;
  view.training.paths = paths;
  view.training.max_records = records;
  return view;
}

bool Guide::trace_round(const RenderView& view, const Tracer& trace) {
  const TracedPaths traced = trace(view, round_.end, view.training.paths);
  round_ = {traced.end, round_.rays + traced.rays};
  return traced.end == view.training.paths;
}

std::vector<Vec2> Guide::judge(RenderView view) {
  const uint32_t groups = view.training.paths / TrainingView::group_size;
  view.training.step = LearningStep::Judge;
  backend_.run(Stage::Learn, view, {}, groups);
  ++rounds_;
  return record_memory_->read(Span{buffers_.pixel_moments.data, groups});
}

Guide::Efficiency Guide::efficiency_of(std::span<const Vec2> groups) {
  const TracedPaths round = std::exchange(round_, {});
  Efficiency total{.rays = static_cast<double>(round.rays) / static_cast<double>(round.end)};
  const auto relative = [&](Vec2 moments) {
    return moments.y / (square<double>(moments.x) + square<double>(level_ * GuideView::darkness)) /
           static_cast<double>(groups.size());
  };
  for (size_t first = 0; first < groups.size(); first += TrainingView::block_groups) {
    const auto block = groups.subspan(first, min<size_t>(TrainingView::block_groups, groups.size() - first));
    Vec2 sum{};
    for (const Vec2 group : block) {
      total.variance += relative(group);
      sum = sum + group;
    }
    total.full_variance += relative({sum.x / static_cast<float>(block.size()), sum.y});
  }
  return total;
}

/// A few plain paths show how bright and how noisy the image is.
bool Guide::probe(const Tracer& trace) {
  const RenderView view = training_view(min(probe_paths, plan_.lesson_at(lesson_sample_, 0).round_paths), 0);
  if (!trace_round(view, trace)) return false;
  const std::vector<Vec2> groups = judge(view);
  double roots = 0;  // so that a few pixels that show a lamp do not set the level
  for (const Vec2 group : groups) roots += std::sqrt(group.x);
  level_ = roots > 0 ? static_cast<float>(clamp(square(roots / static_cast<double>(groups.size())), 1e-9, 1e9)) : 1;
  latest_ = efficiency_of(groups);
  lesson_sample_ = plan_.first_sample(latest_.variance, level_);
  return has_probed_ = true;
}

GuideView Guide::learned() const {
  GuideView view = tree_->view();
  // A shadow ray is a small part of a vertex's cost.
  view.cost_per_error = static_cast<float>(std::sqrt(0.6 * latest_.rays / max(latest_.variance, 1e-6)));
  return view;
}

bool Guide::take_lesson(const Tracer& trace) {
  const Lesson lesson = plan_.lesson_at(lesson_sample_, trained_);
  const auto total = static_cast<double>(trained_ + lesson.paths());
  if (!tree_) {
    const Vec3d origin = scene_->geometry().origin;
    tree_ = std::make_unique<GuideTree>(backend_, Boxd{scene_->bounds().low - origin, scene_->bounds().high - origin},
                                        level_);
  }
  for (; lesson_rounds_ < lesson.rounds; ++lesson_rounds_) {
    RenderView view = training_view(lesson.round_paths, plan_.max_records);
    view.guide = learned();
    if (!trace_round(view, trace)) return false;
    // Cells get smaller and better known alike as training goes on: Mueller, Gross and Novak 2017.
    const double records_per_cell = 6000 * std::sqrt(max(total / 4e6, 0.25));
    ++learned_rounds_;
    tree_->learn(view, max(records_per_cell * lesson.round_paths / total, 16.0),
                 static_cast<float>(std::pow(learned_rounds_ / (learned_rounds_ + 1.0), 1.5)));
    latest_ = efficiency_of(judge(view));
    const double cost = latest_.full_variance * latest_.rays;
    if (lesson_rounds_ == 0) unguided_cost_ = least_cost_ = cost;
    least_cost_ = min(least_cost_, cost);
  }
  if (plan_.allows_light_paths && !light_paths_.is_in_use() &&
      !try_light_paths(min(lesson.round_paths, light_probe_paths), trace))
    return false;
  is_in_use_ |= plan_.is_forced || light_paths_.is_in_use() || least_cost_ * guided_ray_cost < unguided_cost_;
  if (!is_in_use_) forget();
  trained_ = is_in_use_ ? trained_ + lesson.paths() : 0;
  lesson_rounds_ = 0;
  lesson_sample_ = plan_.next_sample(lesson_sample_, trained_, is_in_use_);
  return true;
}

bool Guide::try_light_paths(uint32_t paths, const Tracer& trace) {
  if (round_.end == 0) {
    light_memory_ = backend_.make_memory();
    const std::vector<VertexRecord> records =
        record_memory_->read(Span{buffers_.records.data, min<size_t>(paths, 1 << 16)});
    tried_light_paths_ = make_light_path_view(*scene_, view_, records, *light_memory_);
  }
  if (!tried_light_paths_.is_in_use()) return true;
  RenderView view = training_view(paths, 0);
  view.guide = learned();
  view.light_paths = tried_light_paths_;
  view.start_at_lights();
  if (!trace_round(view, trace)) return false;
  const std::vector<Vec2> groups = judge(view);
  double spared = 0;
  for (const Vec2 group : groups) spared += group.x;
  spared /= static_cast<double>(groups.size());
  const double rays = efficiency_of(groups).rays;
  if (spared > least_spared_variance * latest_.variance * (1 + rays / latest_.rays)) light_paths_ = tried_light_paths_;
  return true;
}

uint32_t Guide::prepare(uint32_t first, uint32_t end, const Tracer& trace, RenderView& view) {
  try {
    // The probe comes ahead of time, so that a quiet image is not held up at a lesson that it skips.
    if (!has_probed_ && lesson_sample_ < end && !probe(trace)) return first;
    while (lesson_sample_ <= first) {
      if (!take_lesson(trace)) return first;
    }
  } catch (const OutOfDeviceMemory& error) {
    throw OutOfDeviceMemory(fmt::format("{}, for guiding; --guiding off does without", error.what()));
  }
  view.guide = is_in_use_ ? learned() : GuideView{};
  view.light_paths = light_paths_;
  return min(lesson_sample_, end);
}

}  // namespace sundog
