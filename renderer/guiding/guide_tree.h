// The guide's cells on a device: they grow where the training paths go, and learn from them.
#pragma once

#include "renderer/backend.h"

namespace sundog {

class GuideTree {
 public:
  /// Its roots know nothing yet. `bounds` are in the flat scene's coordinates, and `level` is as in GuideView.
  GuideTree(Backend& backend, const Boxd& bounds, float level);

  const GuideView& view() const { return view_; }
  size_t cell_count() const { return ancestors_.size(); }
  size_t device_bytes() const { return memory_->bytes(); }

  /// Takes in a round of training paths that has been traced in this view, and leaves each path's light in its first
  /// slot. An octant with `least_records` gets a cell of its own. Of what was known before, the next round will keep
  /// the share `memory`.
  void learn(RenderView view, double least_records, float memory);

 private:
  void grow(RenderView& view, double least_records);
  void reserve(size_t cells);
  void run(RenderView& view, LearningStep step, size_t count);
  void fit(RenderView& view);

  Backend& backend_;
  std::unique_ptr<Memory> memory_;
  GuideView view_;
  Span<uint32_t> device_children_, device_ancestors_;
  Span<int64_t> sums_, octant_counts_;
  Span<float> bin_weights_, row_weights_;
  std::vector<uint32_t> children_;
  std::vector<uint32_t> ancestors_;  ///< For each cell, the nearest that was there before the present round, or itself.
  std::vector<uint8_t> depths_;
};

}  // namespace sundog
