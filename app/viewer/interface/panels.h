// The pages of the side panel. They edit the session's document, and keep only what concerns the interface.
#pragma once

#include "app/viewer/window/display.h"
#include "app/viewer/frame_log.h"
#include "app/viewer/viewer_state.h"

namespace sundog {

void draw_render_panel(ViewerState& session);
/// Sets `picks_focus` if the next click in the image is to set the focus.
void draw_camera_panel(ViewerState& session, bool& picks_focus);
/// Returns true if the user asks to choose an environment map.
bool draw_light_panel(ViewerState& session);
void draw_objects_panel(ViewerState& session, bool scrolls_to_selection);
void draw_volume_panel(ViewerState& session, int& selected_point);
void draw_info_panel(const ViewerState& session, const Display& display, const FrameLog& log);
void draw_key_help();

void draw_material_editor(const Material& material, MaterialEdit& edit);
/// Draws `function`, which is in the volume's units, over a histogram. Returns whether it changed it.
bool draw_transfer_editor(TransferFunction& function, ValueRange range, const ValueSample& values, int& selected_point);

}  // namespace sundog
