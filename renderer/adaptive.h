// The host's part of adaptive sampling: when rounds end, and which pixels go on.
#pragma once

#include <cstdint>
#include <vector>

namespace sundog {

/// No pixel stops with fewer.
constexpr uint32_t min_adaptive_samples = 32;

struct SampleRound {
  uint32_t end = 0;           ///< The samples that a pixel has after it.
  uint32_t half_samples = 0;  ///< How many of those are in the same half as this round's.
};

/// The round that a sample belongs to. Rounds do not depend on the cap, so a finished film can be given more.
SampleRound round_of_sample(uint32_t sample);

/// Sets the stop of each running tile to `samples` if neither it nor a neighbour has a squared error above the limit.
void stop_quiet_tiles(const std::vector<float>& squared_errors, float limit, uint32_t width, uint32_t samples,
                      std::vector<int64_t>& stops);

/// The places, in the order of pixel_in_order(), of the pixels that have not stopped.
std::vector<uint32_t> running_places(const std::vector<int64_t>& stops, uint32_t width, uint32_t height);

}  // namespace sundog
