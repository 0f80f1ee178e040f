// Speaks for a soak that can no longer speak for itself: one that hangs, or has crashed.
#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "app/soak/frame.h"
#include "core/stopwatch.h"

namespace sundog {

/// There is one at a time, since it takes over the signals of a crash.
class Watchdog {
 public:
  /// `last_words` runs on another thread, after which the process ends with the status of a fault.
  Watchdog(double timeout_seconds, std::function<void(const Fault&)> last_words);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// Starts the time again.
  void feed() { ++meals_; }

 private:
  void watch();

  double timeout_seconds_;
  std::function<void(const Fault&)> last_words_;
  std::atomic<uint64_t> meals_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

}  // namespace sundog
