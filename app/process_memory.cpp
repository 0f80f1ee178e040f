#include "app/process_memory.h"

#include <sys/resource.h>

#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace sundog {
namespace {

std::optional<size_t> status_bytes(std::string_view key) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word; status.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    if (size_t kibibytes = 0; word == key && status >> kibibytes) return kibibytes << 10;
  }
  return std::nullopt;
}

}  // namespace

size_t resident_bytes() { return status_bytes("VmRSS:").value_or(0); }

size_t peak_resident_bytes() {
  if (const std::optional<size_t> peak = status_bytes("VmHWM:")) return *peak;
  // Some sandboxes have only this, which also counts the peak of the process that started ours.
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<size_t>(usage.ru_maxrss) << 10;
}

}  // namespace sundog
