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

  bool is_due() const { return stopwatch_.seconds() >= next_update_; }
  void update(double fraction, const std::string& remark = {});
  /// Makes room on a terminal for a message.
  static void clear_line();

 private:
  Stopwatch stopwatch_;
  bool is_terminal_, is_drawn_ = false;
  double next_update_;
};

}  // namespace sundog
