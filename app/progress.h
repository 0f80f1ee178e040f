// A progress bar on standard error.
#pragma once

#include <string>

#include "core/stopwatch.h"

namespace sundog {

/// Redraws one line on a terminal. In a log it adds a line every few seconds instead.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(double fraction);

 private:
  Stopwatch stopwatch_;
  bool is_terminal_, is_drawn_ = false;
  double next_update_;
};

}  // namespace sundog
