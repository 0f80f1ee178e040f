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
  /// the picture flicker and the denoiser start again. `spent` seconds of the frame have gone into edits.
  double choose(double full_pixels, double spent) {
    if (cost_ == 0) return scale_;
    const double left = max(budget_ - spent_.add(spent), budget_ / 2);
    const double affordable = std::sqrt(left / (cost_ * full_pixels));
    if (affordable < scale_ - step / 2 || affordable > scale_ + 1.5 * step)
      scale_ = clamp(std::floor(affordable / step) * step, step, 1.0);
    return scale_;
  }

  void note(double seconds, double pixels) { cost_ = costs_.add(seconds / pixels); }

 private:
  /// Of the last few frames, so that a slow one or two do not count.
  struct RunningMedian {
    double add(double value) {
      if (recent.size() == 7) recent.erase(recent.begin());
      recent.push_back(value);
      std::vector<double> sorted = recent;
      std::ranges::sort(sorted);
      return sorted[(sorted.size() - 1) / 2];
    }

    std::vector<double> recent;
  };

  static constexpr double step = 1.0 / 16;

  double budget_, scale_, cost_ = 0;  ///< The cost is in seconds a pixel.
  RunningMedian costs_, spent_;
};

}  // namespace sundog
