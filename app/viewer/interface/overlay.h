// Lines and marks over the picture. None of them is in a saved image.
#pragma once

#include "app/viewer/interface/screen.h"
#include "app/viewer/viewer_state.h"

namespace sundog {

/// On the ground, or else through the origin.
void draw_floor_grid(const ViewerState& session, const Screen& screen);
/// In the lower left corner.
void draw_axes(const Screen& screen);
void draw_selection_box(const ViewerState& session, const Screen& screen);
void draw_lamps(const ViewerState& session, const Screen& screen);
/// The one whose mark is under the pointer, or null.
const Part* lamp_at(const ViewerState& session, const Screen& screen, ImVec2 pointer);

}  // namespace sundog
