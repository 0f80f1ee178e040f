#include "app/viewer/window/input.h"

namespace sundog {
namespace {

static_assert(keys::escape == GLFW_KEY_ESCAPE && keys::end == GLFW_KEY_END && keys::last == GLFW_KEY_LAST);

Interface& interface_of(GLFWwindow* window) { return *static_cast<Interface*>(glfwGetWindowUserPointer(window)); }

/// GLFW names keys by their place on a US keyboard. Shortcuts go by the letter that is printed on them.
int lettered(int key, int scancode) {
  const char* const name = glfwGetKeyName(key, scancode);
  return name != nullptr && name[0] >= 'a' && name[0] <= 'z' && name[1] == '\0' ? GLFW_KEY_A + (name[0] - 'a') : key;
}

}  // namespace

void connect_input(GLFWwindow* window, Interface& interface) {
  using enum InputEvent::Kind;
  ImGuiIO& io = ImGui::GetIO();
  io.ClipboardUserData = window;
  io.SetClipboardTextFn = [](void* owner, const char* text) {
    glfwSetClipboardString(static_cast<GLFWwindow*>(owner), text);
  };
  io.GetClipboardTextFn = [](void* owner) { return glfwGetClipboardString(static_cast<GLFWwindow*>(owner)); };
  glfwSetWindowUserPointer(window, &interface);
  glfwSetCursorPosCallback(window, [](GLFWwindow* w, double x, double y) {
    interface_of(w).events.push({.kind = Move, .x = static_cast<float>(x), .y = static_cast<float>(y)});
  });
  glfwSetMouseButtonCallback(window, [](GLFWwindow* w, int button, int action, int /*modifiers*/) {
    if (button < ImGuiMouseButton_COUNT) interface_of(w).events.push({Button, button, action == GLFW_PRESS});
  });
  glfwSetScrollCallback(window, [](GLFWwindow* w, double /*x*/, double y) {
    interface_of(w).events.push({.kind = Wheel, .y = static_cast<float>(y)});
  });
  glfwSetKeyCallback(window, [](GLFWwindow* w, int key, int scancode, int action, int /*modifiers*/) {
    if (key >= 0 && action != GLFW_REPEAT)
      interface_of(w).events.push({Key, lettered(key, scancode), action == GLFW_PRESS});
  });
  glfwSetCharCallback(
      window, [](GLFWwindow* w, unsigned letter) { interface_of(w).events.push({Letter, static_cast<int>(letter)}); });
  glfwSetWindowFocusCallback(window, [](GLFWwindow* w, int has_focus) {
    if (has_focus == 0) interface_of(w).events.push({Blur});
  });
  glfwSetDropCallback(window, [](GLFWwindow* w, int count, const char** paths) {
    interface_of(w).commands.drop({paths, paths + count});
  });
}

}  // namespace sundog
