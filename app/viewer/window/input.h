// Hands a window's events to Dear ImGui without losing any.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "app/viewer/window/gl.h"

namespace sundog {

/// ImGui sees only the state at the start of each frame. Events therefore wait in a queue, and each frame takes no more
/// than leaves every press and release visible, however slow the frames are.
class WindowInput {
 public:
  explicit WindowInput(GLFWwindow* window);

  /// Before ImGui's new frame. `now` is in seconds.
  void feed(double now);
  bool has_events() const { return !events_.empty(); }
  std::vector<std::string> take_dropped_files();

 private:
  struct Event {
    enum class Kind : unsigned char { Move, Button, Wheel, Key, Letter, Blur };

    Kind kind;
    int code = 0;
    bool is_down = false;
    float x = 0, y = 0;
  };

  static WindowInput& of(GLFWwindow* window) { return *static_cast<WindowInput*>(glfwGetWindowUserPointer(window)); }
  static void apply(const Event& event);

  GLFWwindow* window_;
  std::deque<Event> events_;
  std::vector<std::string> dropped_;
  double last_time_ = 0;
};

}  // namespace sundog
