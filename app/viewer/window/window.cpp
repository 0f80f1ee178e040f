#include "app/viewer/window/window.h"

#include <backends/imgui_impl_opengl3.h>

#include "app/viewer/window/input.h"
#include "app/viewer/interface/widgets.h"
#include "core/error.h"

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
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplOpenGL3_Init("#version 330 core");
  ImGui_ImplOpenGL3_CreateDeviceObjects();
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui::DestroyContext();
  glfwTerminate();
}

void Window::follow_scale(std::optional<float> wanted) {
  float scale = 1;
  glfwGetWindowContentScale(handle_, &scale, nullptr);
  const float density = ImGui::GetIO().DisplayFramebufferScale.x;
  const std::pair look{wanted.value_or(max(scale / density, 1.0f)), density};
  if (look == std::exchange(look_, look)) return;
  ui::set_look(look.first, density);
  // The font alone: ImGui 1.86 would take new vertex buffers for as large as the old ones.
  ImGui_ImplOpenGL3_DestroyFontsTexture();
  ImGui_ImplOpenGL3_CreateFontsTexture();
}

}  // namespace sundog
