#include "renderer/adaptive.h"

#include <bit>

#include "shaders/develop.h"

namespace sundog {

SampleRound round_of_sample(uint32_t sample) {
  SampleRound round;
  while (round.end <= sample) {
    // A power of two that starts at a multiple of itself is a well-spread set of Sobol points.
    round.end += max(min_adaptive_samples / 2, std::bit_floor(round.end) / 4);
    round.half_samples = round.end - round.half_samples;
  }
  return round;
}

void stop_quiet_tiles(const std::vector<float>& squared_errors, float limit, uint32_t width, uint32_t samples,
                      std::vector<int64_t>& stops) {
  const size_t columns = tiles_along(width), rows = stops.size() / columns;
  for (size_t tile = 0; tile < stops.size(); ++tile) {
    if (stops[tile] != 0) continue;
    const size_t column = tile % columns, row = tile / columns;
    bool is_quiet = true;
    for (size_t y = max<size_t>(row, 1) - 1; y < min(row + 2, rows); ++y) {
      for (size_t x = max<size_t>(column, 1) - 1; x < min(column + 2, columns); ++x)
        is_quiet &= squared_errors[y * columns + x] <= limit;
    }
    if (is_quiet) stops[tile] = samples;
  }
}

std::vector<uint32_t> running_places(const std::vector<int64_t>& stops, uint32_t width, uint32_t height) {
  static_assert(tile_side == 4, "a tile is a run of places in one of pixel_in_order()'s bands");
  std::vector<uint32_t> places;
  places.reserve(size_t{width} * height);
  for (uint32_t top = 0, tile = 0, place = 0; top < height; top += tile_side) {
    for (uint32_t left = 0; left < width; left += tile_side, ++tile) {
      const uint32_t end = place + min(tile_side, width - left) * min(tile_side, height - top);
      for (; stops[tile] == 0 && place < end; ++place) places.push_back(place);
      place = end;
    }
  }
  return places;
}

}  // namespace sundog
