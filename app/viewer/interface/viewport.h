// The part of the window that shows the image: what the mouse and keys do there, and what is drawn over it.
#pragma once

#include "app/viewer/interface/handles.h"

namespace sundog {

struct Viewport {
  /// Steers the camera, drags handles and picks. Without `shows_guides`, only the selection is marked.
  void follow_input(ViewerState& session, bool shows_guides);
  void draw_overlay(const ViewerState& session, bool shows_guides) const;

  ImVec2 corner, size;  ///< In window units.
  Handles handles;
  bool shows_grid = false, shows_axes = true, shows_lamps = true;
  bool picks_focus = false;  ///< The next click sets the focus.
  bool is_flying = false, is_flying_blocked = false, is_dragging = false;
  bool has_left_click = false;  ///< The button went down here, and has hardly moved since.
};

}  // namespace sundog
