// A window with a current OpenGL 3.3 context, and Dear ImGui in it.
#pragma once

#include <optional>
#include <utility>

struct GLFWwindow;

namespace sundog {

class Window {
 public:
  Window(std::optional<std::pair<int, int>> size, bool is_visible);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  GLFWwindow* handle() const { return handle_; }
  /// Tells ImGui its size and density.
  void measure() const;
  /// For the interface. Where the framebuffer is denser than the window, that covers part of the display's scale.
  float scale() const;

 private:
  GLFWwindow* handle_ = nullptr;
};

}  // namespace sundog
