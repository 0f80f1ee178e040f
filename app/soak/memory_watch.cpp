#include "app/soak/memory_watch.h"

#include <malloc.h>

#include "app/process_memory.h"

// AddressSanitizer's own count, in builds that have it in place of glibc's allocator.
// NOLINTNEXTLINE(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" size_t __sanitizer_get_current_allocated_bytes() __attribute__((weak));

namespace sundog {
namespace {

constexpr size_t least_readings = 8, most_readings = 1024, parts = 4;
constexpr int64_t mebibyte = 1 << 20;

}  // namespace

MemoryWatch::MemoryWatch(bool has_window)
    : gauges_{{{"host_heap", "the host's heap", has_window ? 16 * mebibyte : mebibyte / 2},
               {"host_resident", "the host's resident memory", 256 * mebibyte},
               {"gpu_held", "the GPU memory that sundog holds", has_window ? mebibyte : 0},
               {"gpu_used", "the memory in use on the GPU, by any process,", 64 * mebibyte}}} {
  readings_.reserve(most_readings);
}

MemoryWatch::Reading MemoryWatch::read(const Backend& backend) {
  const auto held = static_cast<int64_t>(backend.held_bytes()),
             used = backend.is_gpu() ? -static_cast<int64_t>(backend.free_bytes()) : 0;
  // That allocator holds on to freed memory on purpose.
  if (__sanitizer_get_current_allocated_bytes != nullptr)
    return {static_cast<int64_t>(__sanitizer_get_current_allocated_bytes()), 0, held, used};
  malloc_trim(0);
  const struct mallinfo2 heap = mallinfo2();
  return {static_cast<int64_t>(heap.uordblks + heap.hblkhd), static_cast<int64_t>(resident_bytes()), held, used};
}

/// A leak raises the lowest reading from each quarter of the run to the next. A cache that fills, or another process
/// that starts, does so once or twice.
std::optional<std::string> MemoryWatch::add(const Reading& reading, uint64_t frame,
                                            const std::function<bool()>& is_gpu_shared) {
  if (readings_.empty()) first_frame_ = frame;
  if (readings_.size() == most_readings) {
    for (size_t i = 0; i < most_readings / 2; ++i) readings_[i] = readings_[2 * i];
    readings_.resize(most_readings / 2);
  }
  readings_.push_back(reading);
  if (readings_.size() < least_readings) return std::nullopt;
  can_judge_ = true;
  for (size_t gauge = 0; gauge < gauge_count; ++gauge) {
    std::array<int64_t, parts> lowest{};
    lowest.fill(INT64_MAX);
    for (size_t i = 0; i < readings_.size(); ++i) {
      int64_t& least = lowest[i * parts / readings_.size()];
      least = min(least, readings_[i][gauge]);
    }
    bool rises = true;
    for (size_t part = 1; part < parts; ++part)
      rises &= lowest[part] - lowest[part - 1] > gauges_[gauge].allowance / static_cast<int64_t>(parts);
    const int64_t grown = reading[gauge] - readings_.front()[gauge];
    if (!rises || grown <= gauges_[gauge].allowance) continue;
    if (gauge == gauge_count - 1 && is_gpu_shared && is_gpu_shared()) {
      gauges_[gauge].allowance = INT64_MAX;
      continue;
    }
    readings_ = {readings_.front(), reading};
    return fmt::format("{} keeps growing: by {} bytes in {} frames", gauges_[gauge].name, grown, frame - first_frame_);
  }
  return std::nullopt;
}

std::optional<MemoryWatch::Reading> MemoryWatch::growth() const {
  if (readings_.size() < 2) return std::nullopt;
  Reading grown{};
  for (size_t gauge = 0; gauge < gauge_count; ++gauge)
    grown[gauge] = readings_.back()[gauge] - readings_.front()[gauge];
  return grown;
}

}  // namespace sundog
