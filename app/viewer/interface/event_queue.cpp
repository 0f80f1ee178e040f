#include "app/viewer/interface/event_queue.h"

#include <imgui.h>

#include "app/viewer/interface/imgui_input.h"

namespace sundog {
namespace {

void apply(const InputEvent& event) {
  using enum InputEvent::Kind;
  switch (event.kind) {
    case Move: ui::move_mouse(event.x, event.y); break;
    case Button: ui::set_button(event.code, event.is_down); break;
    case Wheel: ui::turn_wheel(event.y); break;
    case Key: ui::set_key(event.code, event.is_down); break;
    case Letter: ImGui::GetIO().AddInputCharacter(static_cast<unsigned>(event.code)); break;
    case Blur:
      for (int key = 0; key <= keys::last; ++key) ui::set_key(key, false);
      for (int button = 0; button < ImGuiMouseButton_COUNT; ++button) ui::set_button(button, false);
      break;
  }
}

}  // namespace

/// A button or a key that is not being typed has a frame to itself, after one for whatever led up to it.
void EventQueue::feed() {
  const ImGuiIO& io = ImGui::GetIO();
  for (bool has_taken = false; !events_.empty(); has_taken = true) {
    const InputEvent event = events_.front();
    const bool is_key = event.kind == InputEvent::Kind::Key;
    const bool is_typed = is_key && io.WantTextInput && !io.KeyCtrl && event.code < keys::escape;
    const bool stands_alone = event.kind == InputEvent::Kind::Button || (is_key && !is_typed);
    if (stands_alone && has_taken) break;
    apply(event);
    events_.pop_front();
    if (stands_alone) break;
  }
}

}  // namespace sundog
