#include "renderer/checks/checked_backend.h"

#include <utility>

#include "core/stopwatch.h"
#include "renderer/checks/checked_module.h"

namespace sundog {

std::string CheckFailure::describe() const {
  const auto problem = [this]() -> std::string {
    switch (check) {
      case Check::Index: return fmt::format("index {} is out of range", value);
      case Check::Cell:
        return fmt::format("a walk reached voxel {} along one axis, outside its grid or brick",
                           static_cast<int32_t>(value));
      case Check::Stack: return fmt::format("the traversal stack overflows at {} entries", value);
      case Check::Stall: return fmt::format("a walk has not ended after {} steps", value);
      case Check::NotFinite: return "light or a direction is NaN or infinite";
      case Check::Negative: break;
    }
    return fmt::format("light is negative ({:g})", bits_float(value));
  };
  return fmt::format("{} while {}", problem(), activity);
}

CheckedBackend::CheckedBackend(Backend& inner)
    : inner_(inner), memory_(inner.make_memory()), device_log_(memory_->copy(std::vector<CheckLog>(1))) {
  checked_loops();
  if (is_gpu()) checked_kernels();
}

std::optional<CheckFailure> CheckedBackend::take_failure() { return std::exchange(failure_, std::nullopt); }
double CheckedBackend::take_longest_launch() { return std::exchange(longest_launch_, 0); }

double CheckedBackend::watch(std::string_view activity, const std::function<void(CheckLog*)>& work) {
  const Stopwatch stopwatch;
  CheckLog log;  // on the CPU several stages run at once, each with its own
  work(is_gpu() ? device_log_.data : &log);
  if (is_gpu()) memory_->download(&log, device_log_.data, sizeof(log));
  const double seconds = stopwatch.seconds();

  const std::scoped_lock lock(mutex_);
  longest_launch_ = max(longest_launch_, seconds);
  deepest_stack_ = max(deepest_stack_, log.deepest_stack);
  if (log.failure == CheckLog::clean) return seconds;
  const CheckFailure found{static_cast<Check>(log.failure >> check_kind_shift & 15),
                           static_cast<uint32_t>(log.failure >> check_pixel_shift), static_cast<uint32_t>(log.failure),
                           activity};
  if (!failure_ || found.pixel < failure_->pixel) failure_ = found;  // later ones at a pixel follow from the first
  log = {};
  memory_->upload(device_log_.data, &log, sizeof(log));
  return seconds;
}

void CheckedBackend::run(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) {
  run_timed(stage, view, wave, count);
}

double CheckedBackend::run_timed(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) {
  RenderView checked = view;
  return watch(stage_activity(stage), [&](CheckLog* log) {
    checked.checks = log;
    inner_.run(stage, checked, wave, count);
  });
}

void CheckedBackend::run_test(const TestJob& job, uint32_t count) {
  TestJob checked = job;
  watch(job.kind == TestJob::Kind::DenseWalk ? "walking a probe ray" : "running a test", [&](CheckLog* log) {
    checked.checks = log;
    inner_.run_test(checked, count);
  });
}

}  // namespace sundog
