// Tells a process that hangs from one that has much to do.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>

namespace sundog {

/// Progress is to talk, to hold more memory than ever before, or to read from files, up to a hundred times that memory.
/// Time on a processor is none, and the last two are bounded, so every silent loop is caught.
class Watchdog {
 public:
  using Seconds = std::chrono::duration<double>;
  /// How often to call has_hung() while the process is silent.
  static constexpr std::chrono::microseconds interval{100'000};

  /// The process may go without progress for `patience`, and as long again for each gigabyte that it has held.
  Watchdog(pid_t process, Seconds patience) : process_(process), patience_(patience) {}

  bool has_hung(uint64_t bytes_talked);
  Seconds stalled_for() const { return stalled_for_; }

 private:
  pid_t process_;
  Seconds patience_, stalled_for_{};
  uint64_t most_memory_ = 0, progress_ = 0;
  std::chrono::steady_clock::time_point last_check_ = std::chrono::steady_clock::now();
};

}  // namespace sundog
