// Tells a leak from noise, in measurements that are all taken in the same state.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "renderer/backend.h"

namespace sundog {

class MemoryWatch {
 public:
  struct Gauge {
    const char *key, *name;
    int64_t allowance;  ///< Growth up to this, in bytes, is no fault.
  };
  static constexpr size_t gauge_count = 4;
  using Reading = std::array<int64_t, gauge_count>;

  /// A window's libraries keep caches of their own, and get a larger allowance.
  explicit MemoryWatch(bool has_window);

  static Reading read(const Backend& backend);
  /// Returns what leaks, if anything does. Before all of the GPU's memory is blamed, it asks `is_gpu_shared`.
  std::optional<std::string> add(const Reading& reading, uint64_t frame,
                                 const std::function<bool()>& is_gpu_shared = {});
  /// Whether there were enough readings.
  bool can_judge() const { return can_judge_; }

  const std::array<Gauge, gauge_count>& gauges() const { return gauges_; }
  /// From the first reading to the last; nothing while there are fewer than two.
  std::optional<Reading> growth() const;

 private:
  std::array<Gauge, gauge_count> gauges_;
  std::vector<Reading> readings_;
  uint64_t first_frame_ = 0;
  bool can_judge_ = false;
};

}  // namespace sundog
