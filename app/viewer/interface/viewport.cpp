#include "app/viewer/interface/viewport.h"

#include "app/viewer/interface/imgui_input.h"
#include "app/viewer/interface/overlay.h"
#include "app/viewer/navigation.h"

namespace sundog {
namespace {

/// In distances to the pivot, a second.
constexpr double flying_speed = 0.6, fast_flying_speed = 2.4;

bool is_digit_pressed(int digit) { return ui::is_pressed('0' + digit) || ui::is_pressed(keys::keypad_0 + digit); }

void follow_view_keys(ViewerState& session) {
  Camera& camera = session.document.camera;
  const LoadedScene& loaded = *session.scene();
  const bool has_control = ImGui::GetIO().KeyCtrl;
  for (const auto& [digit, side] : {std::pair{1, Vec3d{0, 0, 1}}, {3, {1, 0, 0}}, {7, {0, 1, 0}}}) {
    if (is_digit_pressed(digit)) view_from(camera, loaded.axes, has_control ? -side : side);
  }
  if (is_digit_pressed(5)) set_orthographic(camera, camera.orthographic_size == 0);
  if (is_digit_pressed(0)) session.choose_camera(loaded.first_camera);
  if (ui::is_pressed('F') && !has_control) session.frame_selection();
  if (ui::is_pressed(keys::escape)) session.selection.clear();
}

/// Returns whether it flew. A key that went down for a shortcut or a dialog is ignored until it is up again.
bool follow_flying_keys(ViewerState& session, bool has_keys, bool& is_blocked) {
  const ImGuiIO& io = ImGui::GetIO();
  const auto along = [](int forward, int back) {
    return (ui::is_down(forward) ? 1.0 : 0) - (ui::is_down(back) ? 1 : 0);
  };
  const Vec3d way{along('D', 'A'), along('E', 'Q'), along('W', 'S')};
  is_blocked = (is_blocked && !(way == Vec3d{})) || io.KeyCtrl || !has_keys;
  if (is_blocked || way == Vec3d{}) return false;
  Camera& camera = session.document.camera;
  const double reach =
      clamp(length(camera.target - camera.eye), 0.02 * session.scene()->size, 10 * session.scene()->size);
  fly(camera, way * (reach * (io.KeyShift ? fast_flying_speed : flying_speed) * min(io.DeltaTime, 0.05f)));
  return true;
}

}  // namespace

void Viewport::follow_input(ViewerState& session, bool shows_guides) {
  const ImGuiIO& io = ImGui::GetIO();
  Document& document = session.document;
  Camera& camera = document.camera;
  const bool has_keys = !io.WantCaptureKeyboard && !io.WantTextInput && !handles.is_dragging();
  if (has_keys) follow_view_keys(session);
  is_flying = follow_flying_keys(session, has_keys, is_flying_blocked);

  const Vec2 pointer{io.MousePos.x - corner.x, io.MousePos.y - corner.y};
  const bool is_over =
      !io.WantCaptureMouse && pointer.x >= 0 && pointer.y >= 0 && pointer.x < size.x && pointer.y < size.y;
  const Screen screen{camera, corner, size};
  if (handles.follow_input(session, screen, is_over && !picks_focus && !session.is_opening())) return;
  const auto pick_here = [&] {
    return session.pick_at({pointer.x / size.x * static_cast<float>(document.settings.width),
                            pointer.y / size.y * static_cast<float>(document.settings.height)});
  };
  if (is_over && io.MouseWheel != 0) dolly(camera, io.MouseWheel, session.scene()->size);
  if (is_over && (io.MouseClicked[0] || io.MouseClicked[1] || io.MouseClicked[2])) is_dragging = true;
  if (is_over && io.MouseClicked[0]) has_left_click = !io.MouseDoubleClicked[0];
  if (const auto found = is_over && io.MouseDoubleClicked[0] ? pick_here() : std::nullopt)
    set_pivot(camera, found->point);
  is_dragging &= ImGui::IsAnyMouseDown();
  if (ImGui::IsMouseDragging(ImGuiMouseButton_Left, 3)) has_left_click = false;

  const Vec2 drag = Vec2{io.MouseDelta.x, io.MouseDelta.y} * (1 / min(size.x, size.y));
  if (is_dragging && !has_left_click && (drag.x != 0 || drag.y != 0)) {
    if (io.MouseDown[0] && !io.KeyShift) {
      orbit(camera, session.scene()->axes.y, drag);
    } else {
      pan(camera, drag);
    }
  }
  if (!io.MouseReleased[0] || !std::exchange(has_left_click, false)) return;
  const std::optional<Pick> found = pick_here();
  if (std::exchange(picks_focus, false) || io.KeyCtrl) {
    if (found) camera.focus_distance = max(dot(found->point - camera.eye, camera_basis(camera).forward), 0.0);
    return;
  }
  const Part* const lamp = shows_guides && shows_lamps ? lamp_at(session, screen, io.MousePos) : nullptr;
  session.selection = lamp != nullptr ? lamp->name : found ? found->part : "";
}

void Viewport::draw_overlay(const ViewerState& session, bool shows_guides) const {
  const Screen screen{session.document.camera, corner, size};
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  list.PushClipRect(corner, {corner.x + size.x, corner.y + size.y});
  if (shows_guides && shows_grid) draw_floor_grid(session, screen);
  if (shows_guides && shows_lamps) draw_lamps(session, screen);
  draw_selection_box(session, screen);
  handles.draw(session, screen);
  if (shows_guides && shows_axes) draw_axes(screen);
  list.PopClipRect();
}

}  // namespace sundog
