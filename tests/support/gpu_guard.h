// Decides whether a test may go without the GPU.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include "renderer/device.h"

namespace sundog {

inline bool is_gpu_required() {
  const char* value = std::getenv("SUNDOG_REQUIRE_GPU");
  return value != nullptr && *value != 0 && std::string_view(value) != "0";
}

/// Nothing if `start_gpu` succeeds. Only an absent GPU is a reason, unless one is required; all else throws.
template <class Start>
std::optional<std::string> reason_to_skip(const Start& start_gpu, bool is_required = is_gpu_required()) {
  try {
    start_gpu();
  } catch (const NoGpu& absence) {
    if (is_required) fail("SUNDOG_REQUIRE_GPU is set, but sundog {}", absence.what());
    return absence.what();
  }
  return std::nullopt;
}

}  // namespace sundog
