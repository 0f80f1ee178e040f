// The menus, panels and dialogs around the image.
#pragma once

#include "app/viewer/interface/file_dialog.h"
#include "app/viewer/interface/panels.h"
#include "app/viewer/interface/viewport.h"

namespace sundog {

class Interface {
 public:
  Interface(ViewerState& session, bool shows_panels) : session_(session), shows_panels_(shows_panels) {}

  /// Lays out one frame, and does what the user asks in it.
  void draw(const Display& display, const FrameLog& log);
  const Viewport& viewport() const { return viewport_; }

  // These ask first if edits would be lost.
  void open(const std::vector<std::string>& inputs);
  void quit();
  bool has_quit() const { return has_quit_; }

  /// For the window.
  std::string title() const;

 private:
  enum class Page : uint8_t { Render, Camera, Light, Objects, Volume, Info };
  struct Action {
    const char *name, *shortcut;
    int key;
    bool has_shift, is_enabled;
    std::function<void()> run;
  };

  std::vector<Action> file_actions();
  std::vector<Action> edit_actions();
  void follow_shortcuts();
  float draw_menu_bar();
  void draw_side_panel(ImVec2 corner, ImVec2 size, const Display& display, const FrameLog& log);
  void draw_status_bar(ImVec2 corner, ImVec2 size);
  void draw_timeline();
  void draw_dialogs();
  void draw_empty_view() const;
  void step_frame(int way);
  void unless_edits_are_kept(std::function<void()> work);
  void save_scene(bool asks_for_name, const std::function<void()>& then = {});
  void ask_for_map();
  Path suggested_name(const std::string& extension) const;

  ViewerState& session_;
  Viewport viewport_;
  FileDialog dialog_;
  Page page_ = Page::Render;
  bool shows_panels_, shows_help_ = false, has_quit_ = false, has_new_selection_ = false;
  int selected_point_ = -1;
  std::function<void()> after_prompt_;
};

}  // namespace sundog
