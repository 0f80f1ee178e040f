// A back end that runs the checked build of the kernels on another, and gathers what they find.
#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "renderer/backend.h"

namespace sundog {

struct CheckFailure {
  Check check;
  uint32_t pixel;  ///< Row-major, or no_pixel.
  uint32_t value;
  std::string_view activity;

  std::string describe() const;
};

/// It waits for each launch, so that a fault of the GPU is laid at the right kernel.
class CheckedBackend final : public Backend {
 public:
  /// Throws if the checked module cannot be loaded.
  explicit CheckedBackend(Backend& inner);

  /// The failure at the lowest pixel since the last call.
  std::optional<CheckFailure> take_failure();
  bool has_failure() const { return failure_.has_value(); }
  /// In seconds, since the last call.
  double take_longest_launch();
  uint32_t deepest_stack() const { return deepest_stack_; }

  std::string name() const override { return inner_.name(); }
  bool is_gpu() const override { return inner_.is_gpu(); }
  int gpu_index() const override { return inner_.gpu_index(); }
  std::unique_ptr<Memory> make_memory() override { return inner_.make_memory(); }
  std::shared_ptr<TreeStore> make_tree_store() override { return inner_.make_tree_store(); }
  size_t free_bytes() const override { return inner_.free_bytes(); }
  size_t wavefront_count() const override { return inner_.wavefront_count(); }
  uint32_t preferred_capacity() const override { return inner_.preferred_capacity(); }
  bool has_finishing_stage() const override { return false; }
  bool has_watchdog() const override { return inner_.has_watchdog(); }

  void run(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) override;
  double run_timed(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) override;
  void wait(void* stream) override { inner_.wait(stream); }
  void run_test(const TestJob& job, uint32_t count) override;
  void resolve(const RenderView& view, uint64_t paths, Span<Rgb> image) override { inner_.resolve(view, paths, image); }

 private:
  /// Returns the seconds.
  double watch(std::string_view activity, const std::function<void(CheckLog*)>& work);

  Backend& inner_;
  std::unique_ptr<Memory> memory_;
  Span<CheckLog> device_log_;
  std::mutex mutex_;
  std::optional<CheckFailure> failure_;
  uint32_t deepest_stack_ = 0;
  double longest_launch_ = 0;
};

}  // namespace sundog
