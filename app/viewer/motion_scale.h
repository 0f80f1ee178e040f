// Chooses the size at which a moving picture keeps up.
#pragma once

#include "core/scalar.h"

namespace sundog {

class MotionScale {
 public:
  /// `first` serves until a frame has been timed.
  MotionScale(double seconds_a_frame, double first) : budget_(seconds_a_frame), scale_(max(first, step)) {}

  /// The share of the width and the height. It holds still against small changes of cost, since each new size makes
  /// the picture flicker and the denoiser start again.
  double choose(double full_pixels) {
    if (cost_ == 0) return scale_;
    const double affordable = std::sqrt(budget_ / (cost_ * full_pixels));
    if (affordable < scale_ - step / 2 || affordable > scale_ + 1.5 * step)
      scale_ = clamp(std::floor(affordable / step) * step, step, 1.0);
    return scale_;
  }

  /// One slow frame counts for little, and a far quicker one for all.
  void note(double seconds, double pixels) {
    const double cost = seconds / pixels;
    cost_ = cost_ > 0 && cost > cost_ / 2 ? std::lerp(cost_, min(cost, 4 * cost_), 0.15) : cost;
  }

 private:
  static constexpr double step = 1.0 / 16;

  double budget_, scale_, cost_ = 0;  ///< The cost is in seconds a pixel.
};

}  // namespace sundog
