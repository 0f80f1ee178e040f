// What the renderer needs of a processor.
#pragma once

#include <memory>
#include <string>

#include "bvh/tree_store.h"
#include "renderer/checks/test_jobs.h"
#include "renderer/device.h"
#include "renderer/stages.h"
#include "shaders/compose.h"
#include "shaders/denoising.h"

namespace sundog {

/// Runs stages beside those that a back end is given later. Its own begin after all that it was given earlier.
class SideQueue {
 public:
  SideQueue() = default;
  SideQueue(const SideQueue&) = delete;
  SideQueue& operator=(const SideQueue&) = delete;
  virtual ~SideQueue() = default;

  virtual void run(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) = 0;
  /// Makes what the back end is given from now on wait for this queue. The caller does not wait.
  virtual void join() = 0;
};

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Such as "cuda:0 (NVIDIA H100)".
  virtual std::string name() const = 0;
  virtual bool is_gpu() const = 0;
  /// CUDA's number for it.
  virtual int gpu_index() const { return -1; }
  virtual std::unique_ptr<Memory> make_memory() = 0;
  virtual size_t free_bytes() const = 0;
  /// Any thread may fill it, beside whatever is being rendered.
  virtual std::shared_ptr<TreeStore> make_tree_store() { return std::make_shared<TreeStore>(); }
  /// What this process's Memory objects hold on a GPU.
  virtual size_t held_bytes() const { return 0; }
  /// Labelled facts about the processor and its software.
  virtual std::vector<std::pair<std::string, std::string>> facts() const { return {}; }
  /// Whether a launch that takes a few seconds is killed, as on a GPU that drives a display.
  virtual bool has_watchdog() const { return false; }
  virtual bool has_finishing_stage() const { return true; }
  virtual bool has_grouping_stage() const { return false; }

  /// How many wavefronts run side by side, each on its own host thread, and the paths that fill one.
  virtual size_t wavefront_count() const = 0;
  virtual uint32_t preferred_capacity() const = 0;

  /// Loads a stage's code, which its first run would otherwise do.
  virtual void prepare(Stage /*stage*/, const RenderView& /*view*/) {}
  /// Runs a stage on `count` entries, or on as many as its queue holds, which `count` bounds.
  /// It may return before the work is done; reading memory waits for it.
  virtual void run(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) = 0;
  /// Null where stages run one after another. Reading memory does not wait for one that has not been joined.
  virtual std::unique_ptr<SideQueue> make_side_queue() { return nullptr; }
  /// The same, but waits, and returns the seconds that the processor took.
  virtual double run_timed(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) = 0;
  /// For what it has been given, or for all that a caller has queued in a CUDA stream of its own.
  virtual void wait(void* /*stream*/ = nullptr) {}
  virtual void run_test(const TestJob& /*job*/, uint32_t /*count*/) { fail("{} runs no tests", name()); }
  virtual void resolve(const RenderView& view, uint64_t paths, Span<Rgb> image) = 0;
  /// Waits for it.
  virtual void compose(const ComposeJob& /*job*/, size_t /*pixels*/) { fail("{} composes no images", name()); }
  /// It may return before the work is done.
  virtual void help_denoise(const DenoisingJob& /*job*/, size_t /*count*/) { fail("{} denoises no images", name()); }
};

/// Throws, with the bytes needed and free, unless `needed` fit.
void require_room(const Backend& backend, size_t needed, std::string_view what);

std::unique_ptr<Backend> make_cpu_backend();
/// Throws, with the reason and what to do about it, if that GPU cannot be used.
std::unique_ptr<Backend> make_cuda_backend(int index);

}  // namespace sundog
