#include "renderer/guiding/guide_tree.h"

#include <numeric>

#include "shaders/guiding/learning.h"

namespace sundog {
namespace {

/// They take 29 kB each. Room for them grows fourfold at a time.
constexpr size_t first_capacity = 192, max_cells = 64 * first_capacity;
constexpr auto root_count = static_cast<size_t>(GuideRoot::Count);

}  // namespace

GuideTree::GuideTree(Backend& backend, const Boxd& bounds, float level)
    : backend_(backend), children_(8 * root_count), ancestors_(root_count), depths_(root_count) {
  // The margins are uneven, so that no wall is likely to lie between two cells.
  const double size = bounds.empty() ? 1 : clamp(max_component(bounds.size()), 1e-30, 1e30);
  view_ = {.corner = ((bounds.empty() ? Vec3d{} : bounds.low) - splat(0.0137 * size)).as<float>(),
           .inverse_side = static_cast<float>(1 / (1.0421 * size)),
           .level = level};
  reserve(root_count);
  RenderView blank;
  fit(blank);
}

void GuideTree::reserve(size_t cells) {
  if (cells <= view_.cells.size) return;
  size_t capacity = first_capacity;
  while (capacity < cells) capacity *= 4;
  std::unique_ptr<Memory> memory = backend_.make_memory();
  const auto enlarge = [&]<class T>(Span<T>& values, size_t each) {
    const Span<T> larger = memory->allocate<T>(capacity * each);
    if (!values.empty()) memory->upload(larger.data, values.data, values.size * sizeof(T));
    values = larger;
  };
  enlarge(device_children_, 8);
  enlarge(device_ancestors_, 1);
  enlarge(octant_counts_, 8);
  enlarge(sums_, sums_per_cell);
  enlarge(bin_weights_, bins_per_cell);
  enlarge(row_weights_, rows_per_cell);
  enlarge(view_.cells, 1);
  enlarge(view_.directions.starts, DirectionWarps::table(1, 0));
  enlarge(view_.lights.starts, LightWarps::table(1, 0));
  view_.children = device_children_;
  memory_ = std::move(memory);
}

void GuideTree::run(RenderView& view, LearningStep step, size_t count) {
  view.guide = view_;
  view.training.step = step;
  view.training.octant_counts = octant_counts_;
  view.training.sums = sums_;
  view.training.bin_weights = bin_weights_;
  view.training.row_weights = row_weights_;
  if (count > 0) backend_.run(Stage::Learn, view, {}, static_cast<uint32_t>(count));
}

void GuideTree::grow(RenderView& view, double least_records) {
  // A part of the paths tells the count well enough.
  constexpr double wanted_count = 24;
  TrainingView& training = view.training;
  training.stride = static_cast<uint32_t>(clamp<double>(least_records / wanted_count, 1, TrainingView::group_size));
  const size_t old_count = cell_count();
  std::iota(ancestors_.begin(), ancestors_.end(), 0);
  // Each pass adds one level. What the last leaves undone, the next round does.
  for (size_t count = 0; cell_count() > count + count / 8 || (cell_count() > count && count < first_capacity);) {
    count = cell_count();
    memory_->clear(octant_counts_.data, 8 * count * sizeof(int64_t));
    run(view, LearningStep::CountOctants, training.paths / training.stride);
    const std::vector<int64_t> records = memory_->read(Span{octant_counts_.data, 8 * count});
    for (size_t octant = 0; octant < records.size() && cell_count() < max_cells; ++octant) {
      const size_t parent = octant / 8;
      if (static_cast<double>(records[octant]) * training.stride < least_records ||
          depths_[parent] + 1 >= GuideView::levels)
        continue;
      children_[octant] = static_cast<uint32_t>(cell_count());
      children_.resize(children_.size() + 8);
      ancestors_.push_back(ancestors_[parent]);
      depths_.push_back(depths_[parent] + 1);
    }
    reserve(cell_count());
    memory_->upload(device_children_.data, children_.data(), children_.size() * sizeof(uint32_t));
  }
  const size_t added = cell_count() - old_count;
  memory_->upload(device_ancestors_.data, ancestors_.data() + old_count, added * sizeof(uint32_t));
  training.first_new_cell = static_cast<uint32_t>(old_count);
  training.ancestors = device_ancestors_;
  run(view, LearningStep::Inherit, added * sums_per_cell);
}

void GuideTree::fit(RenderView& view) {
  run(view, LearningStep::Weigh, cell_count() * bins_per_cell);
  run(view, LearningStep::Fade, cell_count() * sums_per_cell);
  run(view, LearningStep::SumRows, cell_count() * rows_per_cell);
  run(view, LearningStep::Fit, cell_count() * rows_per_cell);
}

void GuideTree::learn(RenderView view, double least_records, float memory) {
  grow(view, least_records);
  run(view, LearningStep::Gather, view.training.paths);
  view.training.memory = memory;
  fit(view);
}

}  // namespace sundog
