// From the records of training paths to the guide. All sums are integers, so the order of the work does not matter.
#pragma once

#include "shaders/film.h"

namespace sundog {

/// A cell's sums count in these parts of 1, where the light is relative to the image's level.
constexpr float sum_scale = 0x1p22f;

using LightWarps = decltype(GuideView::lights);
using DirectionWarps = decltype(GuideView::directions);
/// Those of the lights come first.
constexpr uint32_t bins_per_cell = LightWarps::bins + DirectionWarps::bins,
                   rows_per_cell = LightWarps::side + DirectionWarps::side;
constexpr uint32_t sums_per_cell = static_cast<uint32_t>(CellSum::Count) + 2 * bins_per_cell;

class Learner {
 public:
  SUNDOG_HD explicit Learner(const RenderView& view) : guide_(view.guide), training_(view.training) {}

  SUNDOG_HD void count_octants(uint32_t i) const {
    const uint32_t path = i * training_.stride;
    for (uint32_t k = record_count(path); k-- > 0;)
      atomic_add(training_.octant_counts[octant_of(training_.records[training_.place(k, path)])], 1);
  }

  /// A new cell starts with a little of what its ancestor knew.
  SUNDOG_HD void inherit(uint32_t i) const {
    const uint32_t count = sums_per_cell, cell = training_.first_new_cell + i / count,
                   ancestor = training_.ancestors[i / count];
    sum(cell, i % count) = sum(ancestor, i % count) / 8;
    if (i % count == 0) guide_.cells[cell] = guide_.cells[ancestor];
  }

  /// Walks a path backwards, and leaves all its light in its first slot.
  SUNDOG_HD void gather(uint32_t path) const {
    const uint32_t last_depth = training_.last_depths[path];
    float later = 0, expected_later = 0;
    uint32_t later_depth = 0;
    for (uint32_t k = record_count(path); k-- > 0;) {
      const VertexRecord record = load_constant(training_.records[training_.place(k, path)]);
      const uint32_t cell = octant_of(record) / 8;
      const float direct = take(2 * k + 1, path), between = take(2 * k + 2, path), scattered = between + later;
      // What the next cell has learned is far less noisy than what this one path found beyond it.
      const float found = later_depth == record.depth + 1U ? between + expected_later : scattered;
      if (record.carried > 0) add_vertex(cell, record, direct, scattered, found, last_depth - record.depth);
      const GuideCell known = guide_.cells[cell];
      later = direct + scattered;
      later_depth = record.depth;
      expected_later = mix(later, record.carried * known.mean, known.mean > 0 ? record.breadth : 0);
    }
    training_.slots[path] += round_to_int64(min(later, 0x1p26f) * fine_scale);
    if (last_depth == 0) training_.records[path] = {};  // the first vertices are read once more, to aim the sun
    training_.last_depths[path] = 0;
  }

  SUNDOG_HD void judge(uint32_t group) const {
    constexpr uint32_t size = TrainingView::sequence_size;
    Vec2 means{};
    for (uint32_t path = 2 * group * size; path < (2 * group + 1) * size; ++path)
      means = means + Vec2{take(0, path), take(0, path + size)} * (1.0f / size);
    training_.pixel_moments[group] = {(means.x + means.y) / 2, square(means.x - means.y) * (size / 2.0f)};
  }

  /// A bin's density should follow the root of the mean square of its light: Rath et al. 2020, "Variance-Aware Path
  /// Guiding". One with few samples leans on its neighbours.
  SUNDOG_HD void weigh_bin(uint32_t i) const {
    const uint32_t cell = i / bins_per_cell, bin = i % bins_per_cell;
    const bool is_light = bin < LightWarps::bins;
    const uint32_t first = is_light ? 0 : LightWarps::bins, side = is_light ? LightWarps::side : DirectionWarps::side;
    const uint32_t x = (bin - first) % side, y = (bin - first) / side;
    const auto sums_of = [&](uint32_t other) {
      return Vec2{value_of(bin_sum(cell, other, 0)), value_of(bin_sum(cell, other, 1))};
    };
    Vec2 around{};
    for (uint32_t row = max(y, 1U) - 1; row < min(y + 2, side); ++row) {
      for (uint32_t column = max(x, 1U) - 1; column < min(x + 2, side); ++column)
        around = around + sums_of(first + row * side + column);
    }
    const float trust = is_light ? 2 : 1;  // in samples
    const Vec2 own = sums_of(bin);
    training_.bin_weights[i] = sqrtf(madd(trust, around.y / (around.x + 0.25f), own.y) / (own.x + trust));
  }

  SUNDOG_HD void fade(uint32_t i) const {
    training_.sums[i] = round_to_int64(static_cast<float>(training_.sums[i]) * training_.memory);
  }

  SUNDOG_HD void sum_row(uint32_t i) const {
    const uint32_t cell = i / rows_per_cell, row = i % rows_per_cell;
    const uint32_t first = first_bin(cell, row),
                   side = row < LightWarps::side ? LightWarps::side : DirectionWarps::side;
    float total = 0;
    for (uint32_t column = 0; column < side; ++column) total += training_.bin_weights[first + column];
    training_.row_weights[i] = total;
    if (row == 0) fit_cell(cell);
  }

  /// Every bin keeps some chance, for the light that training has missed. Directions have the BSDF for that too.
  SUNDOG_HD void fit_row(uint32_t i) const {
    const uint32_t row = i % rows_per_cell;
    if (row < LightWarps::side) return fit_row(guide_.lights, i, row, 0.3f);
    fit_row(guide_.directions, i, row - LightWarps::side, 0.01f);
  }

 private:
  SUNDOG_HD static uint32_t first_bin(uint32_t cell, uint32_t row) {
    return cell * bins_per_cell + (row < LightWarps::side
                                       ? row * LightWarps::side
                                       : LightWarps::bins + (row - LightWarps::side) * DirectionWarps::side);
  }

  template <uint32_t Side>
  SUNDOG_HD void fit_row(const Warps<Side>& warps, uint32_t i, uint32_t row, float even_share) const {
    const uint32_t cell = i / rows_per_cell, first = first_bin(cell, i % rows_per_cell);
    const auto row_weight = [&](uint32_t other) { return training_.row_weights[i - row + other]; };
    float total = 0;
    for (uint32_t other = 0; other < Side; ++other) total += row_weight(other);
    const float least = total > 0 ? total * even_share / (Side * Side) : 1;
    warps.write_table(warps.table(cell, row), row_weight(row) + least * Side,
                      [&](uint32_t column) { return training_.bin_weights[first + column] + least; });
    if (row > 0) return;
    warps.write_table(warps.table(cell, Side), total + least * (Side * Side),
                      [&](uint32_t other) { return row_weight(other) + least * Side; });
  }

  SUNDOG_HD int64_t& sum(uint32_t cell, uint32_t which) const {
    return training_.sums[size_t{cell} * sums_per_cell + which];
  }
  SUNDOG_HD int64_t& sum(uint32_t cell, CellSum which) const { return sum(cell, static_cast<uint32_t>(which)); }

  SUNDOG_HD static float value_of(int64_t sum) { return max(static_cast<float>(sum), 0.0f) * (1 / sum_scale); }
  SUNDOG_HD static void add(int64_t& sum, float value) {
    if (value > 0) atomic_add(sum, round_to_int64(min(value, 0x1p26f) * sum_scale));
  }
  SUNDOG_HD int64_t& bin_sum(uint32_t cell, uint32_t bin, uint32_t which) const {
    return sum(cell, static_cast<uint32_t>(CellSum::Count) + 2 * bin + which);
  }
  SUNDOG_HD void add_to_bin(uint32_t cell, uint32_t bin, float weight, float light) const {
    add(bin_sum(cell, bin, 0), weight);
    add(bin_sum(cell, bin, 1), weight * square(light));
  }

  SUNDOG_HD uint32_t record_count(uint32_t path) const {
    uint32_t count = 0;
    while (count < training_.max_records && TrainingView::depth_of_record(count) < training_.last_depths[path]) ++count;
    return count;
  }

  SUNDOG_HD uint32_t octant_of(const VertexRecord& record) const {
    return guide_.octant_at(record.root, record.position);
  }

  /// Empties the slot for the next round.
  SUNDOG_HD float take(uint32_t slot, uint32_t path) const {
    int64_t& light = training_.slots[training_.place(slot, path)];
    const float value = max(static_cast<float>(light), 0.0f) * (1 / fine_scale);
    light = 0;
    return value;
  }

  SUNDOG_HD void add_vertex(uint32_t cell, const VertexRecord& record, float direct, float scattered, float found,
                            uint32_t vertices) const {
    const float unit = 1 / (record.carried * guide_.level);
    add(sum(cell, CellSum::Vertices), 1);
    add(sum(cell, CellSum::Light), (direct + scattered) * unit);
    if (record.offered > 0) {
      add(sum(cell, CellSum::ShadowRays), 1);
      add(sum(cell, CellSum::VisibleSquares), square(min(direct / record.offered, 1.0f)));
    }
    if (record.light_survival > 0)
      add_to_bin(cell, record.light_bin, 1 / record.light_survival,
                 direct * unit * record.light_density * record.light_survival);
    if (record.survival > 0 && record.direction_bin < DirectionWarps::bins) {
      const float arriving = record.onward > 0 ? found / (record.onward * guide_.level) : 0;
      add_to_bin(cell, LightWarps::bins + record.direction_bin, record.breadth / record.survival,
                 arriving * record.lobe * (1.0f / UINT16_MAX));
    }
    if (!(record.onward > 0)) return;
    add(sum(cell, CellSum::Rays), 1);
    add(sum(cell, CellSum::Cost), static_cast<float>(vertices));
    add(sum(cell, CellSum::ScatteredSquares), square(scattered * unit) * record.survival);
  }

  SUNDOG_HD void fit_cell(uint32_t cell) const {
    const auto mean = [&](CellSum of, CellSum over, float otherwise) {
      const float count = value_of(sum(cell, over));
      return count > 0 ? value_of(sum(cell, of)) / count : otherwise;
    };
    guide_.cells[cell] = {mean(CellSum::Light, CellSum::Vertices, 0) * guide_.level,
                          sqrtf(mean(CellSum::ScatteredSquares, CellSum::Vertices, 0)) * guide_.level,
                          max(mean(CellSum::Cost, CellSum::Rays, 1), 1.0f),
                          sqrtf(mean(CellSum::VisibleSquares, CellSum::ShadowRays, 1))};
  }

  const GuideView& guide_;
  const TrainingView& training_;
};

/// What entry i is depends on the step.
SUNDOG_HD void learn(const RenderView& view, uint32_t i) {
  const Learner learner(view);
  switch (view.training.step) {
    case LearningStep::CountOctants: return learner.count_octants(i);
    case LearningStep::Inherit: return learner.inherit(i);
    case LearningStep::Gather: return learner.gather(i);
    case LearningStep::Judge: return learner.judge(i);
    case LearningStep::Weigh: return learner.weigh_bin(i);
    case LearningStep::Fade: return learner.fade(i);
    case LearningStep::SumRows: return learner.sum_row(i);
    case LearningStep::Fit: return learner.fit_row(i);
  }
}

}  // namespace sundog
