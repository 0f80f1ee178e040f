// A film's arrays on a device. They serve any later image that needs no more.
#pragma once

#include "core/memory.h"
#include "renderer/film_state.h"
#include "shaders/path.h"

namespace sundog {

struct FilmBuffers {
  Span<int64_t> sums;  ///< All the planes, one after another.
  Span<int64_t> nonfinite;
  Span<Rgb> means;
  Span<float> alpha, squared_errors;
  Span<uint32_t> places;

  static FilmBuffers allocate(Memory& memory, const RenderSettings& settings);

  bool can_hold(const RenderSettings& settings) const;
  FilmView film(const RenderSettings& settings) const;
  /// The same, cleared.
  FilmView empty_film(Memory& memory, const RenderSettings& settings) const;
};

}  // namespace sundog
