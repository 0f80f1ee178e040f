// A film's arrays on a device. They serve any later image that needs no more.
#pragma once

#include "core/memory.h"
#include "renderer/film_state.h"
#include "shaders/path.h"

namespace sundog {

/// The length of each plane, or 0 where the settings do without.
struct FilmSizes {
  FilmSizes(const RenderSettings& settings, const RenderView& view);

  size_t pixels() const { return color / 3; }
  size_t sums() const { return 2 * (color + ground + layers) + coverage + half + tiles; }
  size_t places() const { return tiles > 0 ? pixels() : 0; }

  size_t color, coverage, ground, half, tiles, layers;
  LayerPlan plan;
  bool is_cut_out;
};

struct FilmBuffers {
  Span<int64_t> sums;  ///< All the planes, one after another.
  Span<int64_t> nonfinite;
  Span<float> squared_errors;
  Span<uint32_t> places;

  static FilmBuffers allocate(Memory& memory, const FilmSizes& sizes);

  bool can_hold(const FilmSizes& sizes) const;
  FilmView film(const FilmSizes& sizes) const;
  /// The same, cleared.
  FilmView empty_film(Memory& memory, const FilmSizes& sizes) const;
};

}  // namespace sundog
