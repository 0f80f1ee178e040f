// The pages of the side panel. They edit the session's document, and keep only what concerns the interface.
#pragma once

#include "app/viewer/frame_log.h"
#include "app/viewer/interface/theme.h"
#include "app/viewer/viewer_state.h"

namespace sundog {

struct TransferEditing {
  int selected_point = -1;
  bool is_large = false;  ///< It lies under the picture, and not in the panel.
};

/// An image file that the world's page wants chosen.
enum class WantedFile : uint8_t { Nothing, Map, Background };

void draw_object_panel(ViewerState& session);
void draw_material_panel(ViewerState& session, Theme& theme, bool& edits_part_alone);
void draw_volume_panel(ViewerState& session, TransferEditing& editing);
WantedFile draw_world_panel(ViewerState& session, Theme& theme);
/// Sets `picks_focus` if the next click in the image is to set the focus.
void draw_camera_panel(ViewerState& session, bool& picks_focus);
void draw_render_panel(ViewerState& session);
/// `route` says how frames reach the screen.
void draw_info_panel(const ViewerState& session, const std::string& route, const FrameLog& log);
void draw_key_help();

/// The selected volume, or else the first; null if there is none.
const Part* volume_in_hand(const ViewerState& session);
/// Fills the window.
void draw_large_transfer_editor(ViewerState& session, const Part& volume, TransferEditing& editing);
/// Draws `function`, which is in the volume's units, over a histogram. Returns whether it changed it.
bool draw_transfer_plot(TransferFunction& function, ValueRange range, const ValueSample& values, int& selected_point,
                        ImVec2 size);
/// The numbers of one of its points.
bool draw_transfer_point(TransferFunction& function, ValueRange range, int selected_point);

}  // namespace sundog
