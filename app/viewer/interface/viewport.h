// The part of the window that shows the image: what the mouse and keys do there, and what is drawn over it.
#pragma once

#include <imgui.h>

#include "app/viewer/viewer_state.h"

namespace sundog {

struct Viewport {
  /// Steers the camera and picks. `corner` and `size` are in window units. Returns whether it selected something.
  bool follow_input(ViewerState& session);
  /// Outlines the selection.
  void draw_overlay(const ViewerState& session) const;

  ImVec2 corner, size;
  bool picks_focus = false;  ///< The next click sets the focus.
  bool is_flying = false, is_flying_blocked = false, is_dragging = false;
  bool has_left_click = false;  ///< The button went down here, and has hardly moved since.
};

}  // namespace sundog
