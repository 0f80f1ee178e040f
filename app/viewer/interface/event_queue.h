// Hands events to Dear ImGui without losing any.
#pragma once

#include <deque>

#include "app/viewer/interface/input_event.h"

namespace sundog {

/// ImGui sees only the state at the start of each frame. Events therefore wait here, and each frame takes no more than
/// leaves every press and release visible, however slow the frames are.
class EventQueue {
 public:
  void push(const InputEvent& event) { events_.push_back(event); }
  bool empty() const { return events_.empty(); }
  /// Before ImGui's new frame.
  void feed();

 private:
  std::deque<InputEvent> events_;
};

}  // namespace sundog
