#include "app/viewer/interface/imgui_input.h"

#include <imgui.h>

#include <algorithm>
#include <utility>

namespace sundog::ui {
namespace {

#if IMGUI_VERSION_NUM < 18700
constexpr ImGuiKey keypad_enter = ImGuiKey_KeyPadEnter;
#else
constexpr ImGuiKey keypad_enter = ImGuiKey_KeypadEnter;
#endif

/// Those that ImGui's own widgets use.
constexpr std::pair<ImGuiKey, int> editing_keys[] = {{ImGuiKey_Tab, GLFW_KEY_TAB},
                                                     {ImGuiKey_LeftArrow, GLFW_KEY_LEFT},
                                                     {ImGuiKey_RightArrow, GLFW_KEY_RIGHT},
                                                     {ImGuiKey_UpArrow, GLFW_KEY_UP},
                                                     {ImGuiKey_DownArrow, GLFW_KEY_DOWN},
                                                     {ImGuiKey_Home, GLFW_KEY_HOME},
                                                     {ImGuiKey_End, GLFW_KEY_END},
                                                     {ImGuiKey_Delete, GLFW_KEY_DELETE},
                                                     {ImGuiKey_Backspace, GLFW_KEY_BACKSPACE},
                                                     {ImGuiKey_Space, GLFW_KEY_SPACE},
                                                     {ImGuiKey_Enter, GLFW_KEY_ENTER},
                                                     {keypad_enter, GLFW_KEY_KP_ENTER},
                                                     {ImGuiKey_Escape, GLFW_KEY_ESCAPE},
                                                     {ImGuiKey_A, GLFW_KEY_A},
                                                     {ImGuiKey_C, GLFW_KEY_C},
                                                     {ImGuiKey_V, GLFW_KEY_V},
                                                     {ImGuiKey_X, GLFW_KEY_X},
                                                     {ImGuiKey_Y, GLFW_KEY_Y},
                                                     {ImGuiKey_Z, GLFW_KEY_Z}};

}  // namespace

#if IMGUI_VERSION_NUM < 18700

void start_input() {
  for (const auto& [theirs, ours] : editing_keys) ImGui::GetIO().KeyMap[theirs] = ours;
}

void move_mouse(float x, float y) { ImGui::GetIO().MousePos = {x, y}; }
void set_button(int button, bool is_down) { ImGui::GetIO().MouseDown[button] = is_down; }
void turn_wheel(float steps) { ImGui::GetIO().MouseWheel += steps; }

void set_key(int key, bool is_down) {
  ImGuiIO& io = ImGui::GetIO();
  io.KeysDown[key] = is_down;
  io.KeyCtrl = io.KeysDown[GLFW_KEY_LEFT_CONTROL] || io.KeysDown[GLFW_KEY_RIGHT_CONTROL];
  io.KeyShift = io.KeysDown[GLFW_KEY_LEFT_SHIFT] || io.KeysDown[GLFW_KEY_RIGHT_SHIFT];
  io.KeyAlt = io.KeysDown[GLFW_KEY_LEFT_ALT];
}

bool is_pressed(int key, bool repeats) { return ImGui::IsKeyPressed(key, repeats); }
bool is_down(int key) { return ImGui::IsKeyDown(key); }

#else

namespace {

/// ImGuiKey_None for a key that the viewer has no use for.
ImGuiKey imgui_key(int key) {
  const auto from = [key](ImGuiKey theirs, int ours) { return static_cast<ImGuiKey>(theirs + (key - ours)); };
  if (key >= GLFW_KEY_A && key <= GLFW_KEY_Z) return from(ImGuiKey_A, GLFW_KEY_A);
  if (key >= GLFW_KEY_0 && key <= GLFW_KEY_9) return from(ImGuiKey_0, GLFW_KEY_0);
  if (key >= GLFW_KEY_KP_0 && key <= GLFW_KEY_KP_9) return from(ImGuiKey_Keypad0, GLFW_KEY_KP_0);
  if (key >= GLFW_KEY_F1 && key <= GLFW_KEY_F12) return from(ImGuiKey_F1, GLFW_KEY_F1);
  if (key == GLFW_KEY_LEFT_CONTROL || key == GLFW_KEY_RIGHT_CONTROL) return ImGuiMod_Ctrl;
  if (key == GLFW_KEY_LEFT_SHIFT || key == GLFW_KEY_RIGHT_SHIFT) return ImGuiMod_Shift;
  if (key == GLFW_KEY_LEFT_ALT) return ImGuiMod_Alt;
  const auto* const found = std::ranges::find(editing_keys, key, &std::pair<ImGuiKey, int>::second);
  return found != std::end(editing_keys) ? found->first : ImGuiKey_None;
}

}  // namespace

void start_input() { ImGui::GetIO().ConfigInputTrickleEventQueue = false; }  // WindowInput paces the events

void move_mouse(float x, float y) { ImGui::GetIO().AddMousePosEvent(x, y); }
void set_button(int button, bool is_down) { ImGui::GetIO().AddMouseButtonEvent(button, is_down); }
void turn_wheel(float steps) { ImGui::GetIO().AddMouseWheelEvent(0, steps); }
void set_key(int key, bool is_down) { ImGui::GetIO().AddKeyEvent(imgui_key(key), is_down); }

bool is_pressed(int key, bool repeats) { return ImGui::IsKeyPressed(imgui_key(key), repeats); }
bool is_down(int key) { return ImGui::IsKeyDown(imgui_key(key)); }

#endif

void release_keys() {
  for (int key = 0; key <= GLFW_KEY_LAST; ++key) set_key(key, false);
}

}  // namespace sundog::ui
