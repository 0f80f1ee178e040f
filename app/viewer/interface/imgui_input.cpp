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
constexpr std::pair<ImGuiKey, int> editing_keys[] = {{ImGuiKey_Tab, keys::tab},
                                                     {ImGuiKey_LeftArrow, keys::left},
                                                     {ImGuiKey_RightArrow, keys::right},
                                                     {ImGuiKey_UpArrow, keys::up},
                                                     {ImGuiKey_DownArrow, keys::down},
                                                     {ImGuiKey_Home, keys::home},
                                                     {ImGuiKey_End, keys::end},
                                                     {ImGuiKey_Delete, keys::erase},
                                                     {ImGuiKey_Backspace, keys::backspace},
                                                     {ImGuiKey_Space, ' '},
                                                     {ImGuiKey_Enter, keys::enter},
                                                     {keypad_enter, keys::keypad_enter},
                                                     {ImGuiKey_Escape, keys::escape},
                                                     {ImGuiKey_A, 'A'},
                                                     {ImGuiKey_C, 'C'},
                                                     {ImGuiKey_V, 'V'},
                                                     {ImGuiKey_X, 'X'},
                                                     {ImGuiKey_Y, 'Y'},
                                                     {ImGuiKey_Z, 'Z'}};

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
  io.KeyCtrl = io.KeysDown[keys::control] || io.KeysDown[keys::right_control];
  io.KeyShift = io.KeysDown[keys::shift] || io.KeysDown[keys::right_shift];
  io.KeyAlt = io.KeysDown[keys::alt];
}

bool is_pressed(int key, bool repeats) { return ImGui::IsKeyPressed(key, repeats); }
bool is_down(int key) { return ImGui::IsKeyDown(key); }

#else

namespace {

/// ImGuiKey_None for a key that the viewer has no use for.
ImGuiKey imgui_key(int key) {
  const auto from = [key](ImGuiKey theirs, int ours) { return static_cast<ImGuiKey>(theirs + (key - ours)); };
  if (key >= 'A' && key <= 'Z') return from(ImGuiKey_A, 'A');
  if (key >= '0' && key <= '9') return from(ImGuiKey_0, '0');
  if (key >= keys::keypad_0 && key <= keys::keypad_0 + 9) return from(ImGuiKey_Keypad0, keys::keypad_0);
  if (key == keys::f1) return ImGuiKey_F1;
  if (key == keys::control || key == keys::right_control) return ImGuiMod_Ctrl;
  if (key == keys::shift || key == keys::right_shift) return ImGuiMod_Shift;
  if (key == keys::alt) return ImGuiMod_Alt;
  const auto* const found = std::ranges::find(editing_keys, key, &std::pair<ImGuiKey, int>::second);
  return found != std::end(editing_keys) ? found->first : ImGuiKey_None;
}

}  // namespace

void start_input() { ImGui::GetIO().ConfigInputTrickleEventQueue = false; }  // EventQueue paces the events

void move_mouse(float x, float y) { ImGui::GetIO().AddMousePosEvent(x, y); }
void set_button(int button, bool is_down) { ImGui::GetIO().AddMouseButtonEvent(button, is_down); }
void turn_wheel(float steps) { ImGui::GetIO().AddMouseWheelEvent(0, steps); }
void set_key(int key, bool is_down) { ImGui::GetIO().AddKeyEvent(imgui_key(key), is_down); }

bool is_pressed(int key, bool repeats) { return ImGui::IsKeyPressed(imgui_key(key), repeats); }
bool is_down(int key) { return ImGui::IsKeyDown(imgui_key(key)); }

#endif

}  // namespace sundog::ui
