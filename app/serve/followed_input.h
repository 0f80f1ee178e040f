// --follow: another program, such as the Python package, names newer versions of the first input on standard input.
#pragma once

#include "app/viewer/viewer_state.h"

namespace sundog {

/// For each line, it prints "shown" once the viewer has that version, or "failed". It also prints "keep" and the name
/// of each version that a saved scene names, and which must therefore stay on the disk.
class FollowedInput {
 public:
  explicit FollowedInput(std::string first) : present_(std::move(first)) {}

  /// Never waits. Returns false once standard input has ended.
  bool poll(ViewerState& session);
  void report_saves(ViewerState& session) const;

 private:
  std::string unread_, present_, next_;
};

}  // namespace sundog
