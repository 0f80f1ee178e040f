// The menus, panels and dialogs around the image. A window and a browser show the same one.
#pragma once

#include "app/viewer/interface/commands.h"
#include "app/viewer/interface/event_queue.h"
#include "app/viewer/interface/scan_planes.h"
#include "app/viewer/interface/scene_tree.h"
#include "app/viewer/interface/viewport.h"

namespace sundog {

/// In pixels from the top left.
struct PictureArea {
  int x = 0, y = 0, width = 0, height = 0;

  bool empty() const { return width <= 0 || height <= 0; }
};

/// It needs a current ImGui context for all of its life.
class Interface {
 public:
  Interface(ViewerState& session, bool shows_panels, std::function<void()> wake, Download download = {});

  /// Lays out one frame from the events that it has room for, does what they ask, and waits briefly for the renderer to
  /// answer. The caller has set ImGui's display size, and refreshed the theme. `route` says how frames reach the
  /// screen.
  void run_frame(const std::string& route);
  /// Whether the next frame may differ even though nothing happens.
  bool is_restless() const { return !events.empty() || viewport_.is_flying || frames_to_settle_ > 0; }
  /// How long to wait otherwise, in seconds.
  double patience() const;
  PictureArea picture_area() const;
  /// Whether the last frame moved the camera or a part.
  bool is_moving() const { return is_moving_; }
  std::string title() const;

  EventQueue events;
  Theme theme;
  ScanPlanes planes;
  Commands commands;
  FrameLog log;

 private:
  enum class Page : uint8_t { Object, Material, Volume, World, Camera, Render, Info };

  Menu view_menu();
  Menu tool_menu();
  void draw(const std::string& route);
  void follow_shortcuts();
  void follow_selection();
  float draw_menu_bar();
  void draw_side_panel(ImVec2 corner, ImVec2 size, const std::string& route);
  void draw_status_bar(ImVec2 corner, ImVec2 size);
  void draw_timeline();
  void draw_help();
  void draw_empty_view() const;
  void step_frame(int way);

  ViewerState& session_;
  Viewport viewport_;
  SceneTree tree_;
  Page page_ = Page::Render;
  TransferEditing transfer_;
  std::string last_selection_;
  bool shows_panels_, shows_help_ = false, edits_part_alone_ = false, is_moving_ = false;
  int frames_to_settle_ = 1;
  Stopwatch since_frame_;
};

}  // namespace sundog
