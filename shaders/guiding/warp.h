// A learned density on the unit square, constant in each bin of a grid. It is sampled by inversion, so that stratified
// points stay stratified.
#pragma once

#include "core/distribution.h"
#include "core/vector.h"

namespace sundog {

struct WarpedPoint {
  Vec2 point;
  float density;
  uint32_t bin;
};

/// The warps of all the guide's cells. Each has a table for every row, and then one for choosing the row. A table holds
/// where each bin starts, in 32,768ths, and no bin is empty.
template <uint32_t Side>
struct Warps {
  static constexpr uint32_t side = Side, bins = Side * Side, total = 1 << 15;

  Span<uint16_t> starts;

  SUNDOG_HD static uint32_t table(uint32_t cell, uint32_t row) { return (cell * (side + 1) + row) * side; }

  SUNDOG_HD static uint32_t bin_at(Vec2 point) {
    const auto step = [](float place) {
      return static_cast<uint32_t>(clamp(place, 0.0f, below_one) * static_cast<float>(side));
    };
    return step(point.y) * side + step(point.x);
  }

  SUNDOG_HD float density(uint32_t cell, Vec2 point) const {
    const uint32_t bin = bin_at(point), row = bin / side;
    return relative_width(table(cell, side), row) * relative_width(table(cell, row), bin % side);
  }

  /// `dither` is uniform. It fills the gaps between the values of `u`, which a narrow bin would widen.
  SUNDOG_HD WarpedPoint sample(uint32_t cell, Vec2 u, float dither) const {
    const BinSample row = invert(table(cell, side), u.y, dither), column = invert(table(cell, row.bin), u.x, dither);
    const auto place = [](const BinSample& at) {
      return min((static_cast<float>(at.bin) + min(at.offset, 1 - 0x1p-18f)) / static_cast<float>(side), below_one);
    };
    return {{place(column), place(row)}, row.probability * column.probability, row.bin * side + column.bin};
  }

  /// Fills a table. weight(i) is not negative, and `sum` is their sum, which is positive.
  template <class Weight>
  SUNDOG_HD void write_table(uint32_t table, float sum, Weight weight) const {
    const uint32_t spare = total - side;
    float before = 0;
    for (uint32_t i = 0; i < side; before += weight(i++))
      starts[table + i] =
          static_cast<uint16_t>(static_cast<uint32_t>(min(before / sum, 1.0f) * static_cast<float>(spare)) + i);
  }

 private:
  SUNDOG_HD uint32_t width(uint32_t table, uint32_t bin) const {
    return (bin + 1 < side ? starts[table + bin + 1] : total) - starts[table + bin];
  }

  /// Its mean over a table is 1.
  SUNDOG_HD float relative_width(uint32_t table, uint32_t bin) const {
    return static_cast<float>(width(table, bin) * side) * (1.0f / total);
  }

  /// The probability is the bin's relative width.
  SUNDOG_HD BinSample invert(uint32_t table, float u, float dither) const {
    const float place = u * total;
    const auto whole = static_cast<uint32_t>(place);
    // The whole table is read at once, since a search would wait for each load. Two entries are compared at a time, by
    // whether their subtraction borrows from a top bit.
    struct alignas(16) Pairs {
      uint32_t words[side / 2];
    };
    const Pairs pairs = load_constant(*reinterpret_cast<const Pairs*>(&starts[table]));
    uint32_t reached = 0;
    SUNDOG_UNROLL
    for (const uint32_t word : pairs.words) reached += ((whole | total) * 0x10001 - word) >> 15 & 0x10001;
    const uint32_t bin = (reached & 0xffff) + (reached >> 16) - 1;
    const float within = madd(dither, 0x1p-24f * total, place - static_cast<float>(starts[table + bin]));
    return {bin, relative_width(table, bin), within / static_cast<float>(width(table, bin))};
  }
};

}  // namespace sundog
