// Every thread runs a wavefront of its own, small enough to stay in its cache.
#include <fmt/core.h>
#include <unistd.h>

#include "core/parallel.h"
#include "core/stopwatch.h"
#include "renderer/backend.h"
#include "renderer/checks/checked_module.h"
#include "renderer/cpu/cpu_loops.h"

namespace sundog {
namespace {

class CpuBackend final : public Backend {
 public:
  std::string name() const override {
    return fmt::format("cpu ({} thread{})", thread_count(), thread_count() == 1 ? "" : "s");
  }
  bool is_gpu() const override { return false; }
  std::unique_ptr<Memory> make_memory() override { return std::make_unique<HostMemory>(); }
  size_t free_bytes() const override { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE)); }
  size_t wavefront_count() const override { return thread_count(); }
  uint32_t preferred_capacity() const override { return 2048; }

  void run(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) override {
    count = entry_count(queue_of(stage), wave, count);
    // These append to no queue, so all threads can share a large batch of them.
    const bool is_shared = stage == Stage::Trace || stage == Stage::TraceShadows || stage == Stage::Learn;
    parallel_ranges(count, is_shared ? preferred_capacity() : count, [&](size_t begin, size_t end) {
      view.checks != nullptr ? checked_loops().run_stage(stage, view, wave, begin, end)
                             : run_stage_range(stage, view, wave, begin, end);
    });
  }

  void run_test(const TestJob& job, uint32_t count) override {
    parallel_ranges(count, job.kind == TestJob::Kind::Compact ? count : 16, [&](size_t begin, size_t end) {
      job.checks != nullptr ? checked_loops().run_test(job, begin, end) : run_test_range(job, begin, end);
    });
  }

  double run_timed(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) override {
    const Stopwatch stopwatch;
    run(stage, view, wave, count);
    return stopwatch.seconds();
  }

  void resolve(const RenderView& view, uint64_t paths, Span<Rgb> image) override {
    parallel_for(image.size, [&](size_t i) { resolve_entry(view, paths, image, static_cast<uint32_t>(i)); }, 4096);
  }

  void compose(const ComposeJob& job, size_t pixels) override { parallel_for(pixels, job, 4096); }
  void help_denoise(const DenoisingJob& job, size_t count) override { parallel_for(count, job, 256); }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace sundog
