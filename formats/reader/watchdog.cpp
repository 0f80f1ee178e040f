#include "formats/reader/watchdog.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

namespace sundog {
namespace {

/// Both statm's resident pages and io's bytes read are the second word. Zero if the process has gone.
uint64_t second_word(pid_t process, const char* file) {
  std::string first;
  uint64_t second = 0;
  std::ifstream(fmt::format("/proc/{}/{}", process, file)) >> first >> second;
  return second;
}

}  // namespace

bool Watchdog::has_hung(uint64_t bytes_talked) {
  most_memory_ = std::max<uint64_t>(most_memory_, second_word(process_, "statm") * sysconf(_SC_PAGESIZE));
  const uint64_t progress = bytes_talked + most_memory_ + std::min(second_word(process_, "io"), 100 * most_memory_);
  const auto now = std::chrono::steady_clock::now();
  // A longer gap means that this process was stopped, as by Ctrl-Z, and the other one with it.
  const Seconds gap = std::min<Seconds>(now - last_check_, 2 * interval);
  stalled_for_ = progress > progress_ ? Seconds() : stalled_for_ + gap;
  progress_ = std::max(progress_, progress);
  last_check_ = now;
  return stalled_for_ > patience_ * (1 + static_cast<double>(most_memory_) / 1e9);
}

}  // namespace sundog
