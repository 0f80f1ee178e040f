#include "app/viewer/window/input.h"

#include <imgui.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "app/viewer/interface/imgui_input.h"

namespace sundog {
namespace {

/// GLFW names keys by their place on a US keyboard. Shortcuts go by the letter that is printed on them.
int lettered(int key, int scancode) {
  const char* const name = glfwGetKeyName(key, scancode);
  return name != nullptr && name[0] >= 'a' && name[0] <= 'z' && name[1] == '\0' ? GLFW_KEY_A + (name[0] - 'a') : key;
}

}  // namespace

WindowInput::WindowInput(GLFWwindow* window) : window_(window) {
  using enum Event::Kind;
  ImGuiIO& io = ImGui::GetIO();
  ui::start_input();
  io.ClipboardUserData = window;
  io.SetClipboardTextFn = [](void* owner, const char* text) {
    glfwSetClipboardString(static_cast<GLFWwindow*>(owner), text);
  };
  io.GetClipboardTextFn = [](void* owner) { return glfwGetClipboardString(static_cast<GLFWwindow*>(owner)); };
  glfwSetWindowUserPointer(window, this);
  glfwSetCursorPosCallback(window, [](GLFWwindow* w, double x, double y) {
    of(w).events_.push_back({.kind = Move, .x = static_cast<float>(x), .y = static_cast<float>(y)});
  });
  glfwSetMouseButtonCallback(window, [](GLFWwindow* w, int button, int action, int /*modifiers*/) {
    if (button < ImGuiMouseButton_COUNT) of(w).events_.push_back({Button, button, action == GLFW_PRESS});
  });
  glfwSetScrollCallback(window, [](GLFWwindow* w, double /*x*/, double y) {
    of(w).events_.push_back({.kind = Wheel, .y = static_cast<float>(y)});
  });
  glfwSetKeyCallback(window, [](GLFWwindow* w, int key, int scancode, int action, int /*modifiers*/) {
    if (key >= 0 && action != GLFW_REPEAT)
      of(w).events_.push_back({Key, lettered(key, scancode), action == GLFW_PRESS});
  });
  glfwSetCharCallback(
      window, [](GLFWwindow* w, unsigned letter) { of(w).events_.push_back({Letter, static_cast<int>(letter)}); });
  glfwSetWindowFocusCallback(window, [](GLFWwindow* w, int has_focus) {
    if (has_focus == 0) of(w).events_.push_back({Blur});
  });
  glfwSetDropCallback(
      window, [](GLFWwindow* w, int count, const char** paths) { of(w).dropped_.assign(paths, paths + count); });
}

void WindowInput::apply(const Event& event) {
  switch (event.kind) {
    case Event::Kind::Move: ui::move_mouse(event.x, event.y); break;
    case Event::Kind::Button: ui::set_button(event.code, event.is_down); break;
    case Event::Kind::Wheel: ui::turn_wheel(event.y); break;
    case Event::Kind::Key: ui::set_key(event.code, event.is_down); break;
    case Event::Kind::Letter: ImGui::GetIO().AddInputCharacter(static_cast<unsigned>(event.code)); break;
    case Event::Kind::Blur: ui::release_keys(); break;
  }
}

void WindowInput::feed(double now) {
  ImGuiIO& io = ImGui::GetIO();
  int width = 0, height = 0, pixels_x = 0, pixels_y = 0, earlier_width = 0, earlier_height = 0;
  glfwGetWindowSize(window_, &earlier_width, &earlier_height);
  glfwGetFramebufferSize(window_, &pixels_x, &pixels_y);
  glfwGetWindowSize(window_, &width, &height);
  io.DisplaySize = {static_cast<float>(width), static_cast<float>(height)};
  // A resize between the questions would pass for a change of density.
  if (width > 0 && height > 0 && width == earlier_width && height == earlier_height)
    io.DisplayFramebufferScale = {static_cast<float>(pixels_x) / io.DisplaySize.x,
                                  static_cast<float>(pixels_y) / io.DisplaySize.y};
  io.DeltaTime = static_cast<float>(std::max(now - std::exchange(last_time_, now), 1e-4));

  // A button or a key that is not being typed has a frame to itself, after one for whatever led up to it.
  for (bool has_taken = false; !events_.empty(); has_taken = true) {
    const Event event = events_.front();
    const bool is_typed =
        event.kind == Event::Kind::Key && io.WantTextInput && !io.KeyCtrl && event.code <= GLFW_KEY_WORLD_2;
    const bool stands_alone = event.kind == Event::Kind::Button || (event.kind == Event::Kind::Key && !is_typed);
    if (stands_alone && has_taken) break;
    apply(event);
    events_.pop_front();
    if (stands_alone) break;
  }
}

std::vector<std::string> WindowInput::take_dropped_files() { return std::exchange(dropped_, {}); }

}  // namespace sundog
