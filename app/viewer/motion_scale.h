// Chooses the size at which a moving picture keeps up.
#pragma once

#include <algorithm>
#include <vector>

#include "core/scalar.h"

namespace sundog {

class MotionScale {
 public:
  /// `first` serves until a frame has been timed.
  MotionScale(double seconds_a_frame, double first) : budget_(seconds_a_frame), scale_(max(first, step)) {}

  /// The share of the width and the height. It holds still against small changes of cost, since each new size makes
  /// the picture flicker and the denoiser start again.
  double choose(double full_pixels) {
    if (costs_.empty()) return scale_;
    std::vector<double> sorted = costs_;
    std::ranges::sort(sorted);
    const double affordable = std::sqrt(budget_ / (sorted[(sorted.size() - 1) / 2] * full_pixels));
    if (affordable < scale_ - step / 2 || affordable > scale_ + 1.5 * step)
      scale_ = clamp(std::floor(affordable / step) * step, step, 1.0);
    return scale_;
  }

  /// The median counts, so a slow frame or two do not.
  void note(double seconds, double pixels) {
    if (costs_.size() == remembered_frames) costs_.erase(costs_.begin());
    costs_.push_back(seconds / pixels);
  }

 private:
  static constexpr double step = 1.0 / 16;
  static constexpr size_t remembered_frames = 5;

  double budget_, scale_;
  std::vector<double> costs_;  ///< In seconds a pixel.
};

}  // namespace sundog
