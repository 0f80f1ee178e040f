#include "app/viewer/window/window.h"

#include <backends/imgui_impl_opengl3.h>

#include "app/viewer/window/gl.h"
#include "core/error.h"
#include "core/scalar.h"

namespace sundog {
namespace {

std::string last_glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason was given";
}

std::pair<int, int> default_size() {
  GLFWmonitor* const monitor = glfwGetPrimaryMonitor();
  int width = 1600, height = 900;
  float scale = 1;
  if (monitor != nullptr) {
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
    glfwGetMonitorContentScale(monitor, &scale, nullptr);
  }
  const auto fitted = [scale](int side, int most) {
    return clamp(static_cast<int>(0.9f * static_cast<float>(side) / scale), 320, most);
  };
  return {fitted(width, 1600), fitted(height, 900)};
}

}  // namespace

Window::Window(std::optional<std::pair<int, int>> size, bool is_visible) {
  const auto refuse = [](std::string_view problem) {
    const std::string reason = last_glfw_error();
    glfwTerminate();
    fail("{}: {}. `sundog render INPUT -o out.png` needs no display", problem, reason);
  };
  if (glfwInit() == 0) refuse("cannot open the display");
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, size ? GLFW_FALSE : GLFW_TRUE);
  glfwWindowHint(GLFW_VISIBLE, is_visible ? GLFW_TRUE : GLFW_FALSE);
  const auto [width, height] = size.value_or(default_size());
  handle_ = glfwCreateWindow(width, height, "sundog", nullptr, nullptr);
  if (handle_ == nullptr) refuse("cannot open a window with OpenGL 3.3");
  glfwMakeContextCurrent(handle_);
  // A hidden Wayland window never gets its turn, and waiting for it would stall all else. The compositor does not
  // tear.
  glfwSwapInterval(std::getenv("WAYLAND_DISPLAY") != nullptr ? 0 : 1);
  ImGui::CreateContext();
  ImGui_ImplOpenGL3_Init("#version 330 core");
  ImGui_ImplOpenGL3_CreateDeviceObjects();
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui::DestroyContext();
  glfwTerminate();
}

float Window::scale() const {
  float scale = 1;
  glfwGetWindowContentScale(handle_, &scale, nullptr);
  return max(scale / ImGui::GetIO().DisplayFramebufferScale.x, 1.0f);
}

void Window::measure() const {
  ImGuiIO& io = ImGui::GetIO();
  int width = 0, height = 0, pixels_x = 0, pixels_y = 0, earlier_width = 0, earlier_height = 0;
  glfwGetWindowSize(handle_, &earlier_width, &earlier_height);
  glfwGetFramebufferSize(handle_, &pixels_x, &pixels_y);
  glfwGetWindowSize(handle_, &width, &height);
  io.DisplaySize = {static_cast<float>(width), static_cast<float>(height)};
  // A resize between the questions would pass for a change of density.
  if (width > 0 && height > 0 && width == earlier_width && height == earlier_height)
    io.DisplayFramebufferScale = {static_cast<float>(pixels_x) / io.DisplaySize.x,
                                  static_cast<float>(pixels_y) / io.DisplaySize.y};
}

}  // namespace sundog
