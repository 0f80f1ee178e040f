// Filter importance sampling: each sample lands in one pixel, offset by the filter's own distribution.
// Ernst, Stamminger and Greiner 2006.
#pragma once

#include "core/distribution.h"
#include "core/memory.h"
#include "scene/settings.h"

namespace sundog {

struct FilterAxis {
  Distribution magnitudes;
  Span<const float> weights;  ///< Of each bin: the filter's sign, scaled so that the mean weight is 1.
  float radius = 0;

  /// The offset in pixels (x) and the sample's weight (y).
  SUNDOG_HD Vec2 sample(float u) const {
    const BinSample bin = magnitudes.sample(u);
    const float position = (static_cast<float>(bin.bin) + bin.offset) / static_cast<float>(magnitudes.bins());
    return {madd(position, 2 * radius, -radius), weights[bin.bin]};
  }
};

struct FilterView {
  FilterAxis x, y;
};

FilterView make_filter_view(const PixelFilter& filter, Memory& memory);

}  // namespace sundog
