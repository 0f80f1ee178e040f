// What the menus and the keys do, with the questions that they ask on the way.
#pragma once

#include "app/viewer/interface/file_dialog.h"
#include "app/viewer/interface/panels.h"

namespace sundog {

struct MenuEntry {
  const char* name;
  const char* shortcut;  ///< Such as "Ctrl Shift S"; may be null.
  std::function<void()> run;
  bool is_enabled = true, is_checked = false;
};

using Menu = std::vector<MenuEntry>;

/// Gives a file to the person at the other end of a link.
using Download = std::function<void(const std::string& name, std::string_view bytes)>;

class Commands {
 public:
  /// `download` is empty unless the viewer is in a browser.
  Commands(ViewerState& session, Download download) : session_(session), download_(std::move(download)) {}

  Menu file_menu();
  Menu edit_menu();
  Menu add_menu();
  void ask_for(WantedFile wanted);
  /// Asks what to do with them.
  void drop(const std::vector<std::string>& files);
  /// Asks first if edits would be lost.
  void quit();
  bool has_quit() const { return has_quit_; }

  void draw_dialogs();

 private:
  void open(const std::vector<std::string>& inputs);
  void unless_edits_are_kept(std::function<void()> work);
  void save_scene(bool asks_for_name, const std::function<void()>& then = {});
  void download_image();
  void use(WantedFile wanted, const Path& image);
  void draw_drop_prompt();
  Path suggested_name(const std::string& extension) const;

  ViewerState& session_;
  Download download_;
  FileDialog dialog_;
  std::vector<std::string> dropped_;
  std::function<void()> after_prompt_;
  bool has_quit_ = false;
};

}  // namespace sundog
