#include "renderer/guiding/guide.h"

#include <algorithm>
#include <utility>

#include "core/stopwatch.h"
#include "renderer/guiding/light_path_sources.h"

namespace sundog {
void read_tuning(float* tune);
namespace {

constexpr uint32_t probe_paths = 1 << 15, light_probe_paths = 1 << 18;
/// A guided ray costs about this many plain ones, with a margin for the stratification that guiding loses.
constexpr double guided_ray_cost = 1.5;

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
  plain_.reset();
  light_paths_ = tried_light_paths_ = {};
  if (keeps_cells && is_in_use_ && lesson_sample_ != GuidePlan::never) return;
  tree_.reset();
  is_in_use_ = false;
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

Guide::Efficiency Guide::efficiency_of(std::span<const Vec2> groups, float level) {
  float tune[24];
  read_tuning(tune);
  double variance = 0;
  for (const Vec2 group : groups) variance += group.y / (square<double>(group.x) + square<double>(level * tune[0]));
  const TracedPaths round = std::exchange(round_, {});
  return {variance / static_cast<double>(groups.size()),
          static_cast<double>(round.rays) / static_cast<double>(round.end)};
}

bool Guide::measure_plain_paths(const Tracer& trace) {
  const RenderView view = training_view(min(probe_paths, plan_.lesson_at(lesson_sample_, 0).round_paths), 0);
  if (!trace_round(view, trace)) return false;
  const std::vector<Vec2> groups = judge(view);
  // A few pixels that show a lamp must not set the level.
  double roots = 0;
  for (const Vec2 group : groups) roots += std::sqrt(group.x);
  level_ = static_cast<float>(clamp(square(roots / static_cast<double>(groups.size())), 1e-9, 1e9));
  if (roots == 0) level_ = 1;
  plain_ = efficiency_of(groups, level_);
  if (std::getenv("SUNDOG_LOG"))
    fmt::print(stderr, "plain level {} V {} rays {}\n", level_, plain_->variance, plain_->rays);
  return true;
}

GuideView Guide::learned() const {
  GuideView view = tree_->view();
  // A shadow ray is a small part of a vertex's cost.
  view.cost_per_error = static_cast<float>(std::sqrt(0.6 * guided_.rays / max(guided_.variance, 1e-6)));
  return view;
}

bool Guide::take_lesson(const Tracer& trace) {
  const Lesson lesson = plan_.lesson_at(lesson_sample_, trained_);
  const auto total = static_cast<double>(trained_ + lesson.paths());
  if (!tree_) {
    const Vec3d origin = scene_->geometry().origin;
    tree_.emplace(backend_, Boxd{scene_->bounds().low - origin, scene_->bounds().high - origin}, level_);
    guided_ = *plain_;
  }
  for (; lesson_rounds_ < lesson.rounds; ++lesson_rounds_) {
    const Stopwatch watch;
    RenderView view = training_view(lesson.round_paths, plan_.max_records);
    view.guide = learned();
    if (!trace_round(view, trace)) return false;
    const double traced = watch.seconds();
    // Cells get smaller and better known alike as training goes on: Mueller, Gross and Novak 2017.
    const double records_per_cell = view.guide.tune[18] * std::sqrt(max(total / 4e6, 0.25));
    ++learned_rounds_;
    tree_->learn(view, max(records_per_cell * lesson.round_paths / total, 16.0),
                 static_cast<float>(std::pow(learned_rounds_ / (learned_rounds_ + 1.0), view.guide.tune[20])));
    guided_ = efficiency_of(judge(view), tree_->view().level);
    if (std::getenv("SUNDOG_LOG"))
      fmt::print(stderr, "round {} paths {} cells {} V {:.3f} rays {:.2f} ms {:.2f} {:.2f}\n", rounds_,
                 lesson.round_paths, tree_->cell_count(), guided_.variance, guided_.rays, traced * 1e3,
                 watch.seconds() * 1e3);
  }
  if (plan_.allows_light_paths && !light_paths_.is_in_use() && !try_light_paths(trace)) return false;
  is_in_use_ = plan_.is_forced || light_paths_.is_in_use() ||
               guided_.variance * guided_.rays * guided_ray_cost < plain_->variance * plain_->rays;
  trained_ = is_in_use_ ? trained_ + lesson.paths() : 0;
  lesson_rounds_ = 0;
  lesson_sample_ = plan_.next_sample(lesson_sample_, trained_, is_in_use_);
  return true;
}

bool Guide::try_light_paths(const Tracer& trace) {
  const uint32_t paths = min(light_probe_paths, static_cast<uint32_t>(buffers_.last_depths.size));
  if (round_.end == 0) {
    light_memory_ = backend_.make_memory();
    const std::vector<VertexRecord> records =
        record_memory_->read(Span{buffers_.records.data, min<size_t>(paths, 1 << 16)});
    tried_light_paths_ = make_light_path_view(*scene_, view_, records, *light_memory_);
    tried_light_paths_.per_sample = static_cast<float>(view_.image_pixels());
  }
  if (!tried_light_paths_.is_in_use()) return true;
  RenderView view = training_view(paths, 0);
  view.guide = learned();
  view.light_paths = tried_light_paths_;
  view.light_paths.is_tracing = true;
  if (!trace_round(view, trace)) return false;
  const std::vector<Vec2> groups = judge(view);
  double spared = 0;
  for (const Vec2 group : groups) spared += group.x;
  spared *=
      static_cast<double>(view.light_paths.per_sample) / view_.image_pixels() / static_cast<double>(groups.size());
  const double rays = efficiency_of(groups, 1).rays;
  if (std::getenv("SUNDOG_LOG"))
    fmt::print(stderr, "light spared {} rays {} sun {}\n", spared, rays, tried_light_paths_.sun_radius);
  if (view.guide.tune[22] < 0) return true;
  if (spared * guided_.rays < 10 * guided_.variance * (rays + guided_.rays) && view.guide.tune[22] == 0) return true;
  light_paths_ = tried_light_paths_;
  return true;
}

uint32_t Guide::prepare(uint32_t first, uint32_t end, const Tracer& trace, RenderView& view) {
  // The plain paths are measured ahead of time, so that a quiet image is not held up at a lesson that it skips.
  if (!plain_ && lesson_sample_ < end) {
    if (!measure_plain_paths(trace)) return first;
    if (!is_in_use_) lesson_sample_ = plan_.first_sample(plain_->variance, level_);
  }
  while (lesson_sample_ <= first) {
    if (!take_lesson(trace)) return first;
  }
  view.guide = is_in_use_ ? learned() : GuideView{};
  view.light_paths = light_paths_;
  return min(lesson_sample_, end);
}

}  // namespace sundog
