// The viewer's loop: events in, frames out.
#pragma once

#include "app/viewer/interface/interface.h"
#include "app/viewer/window/display.h"
#include "app/viewer/window/window.h"

namespace sundog {

class Viewer {
 public:
  Viewer(const ViewOptions& options, ViewerState& session, Window& window, const Stopwatch& launch);

  /// Until the user quits, or must_end() holds.
  void run(const std::function<bool()>& must_end);
  void draw_frame();

  bool is_visible() const;
  void upload_planes();
  bool has_failed() const { return has_failed_ || (session_.scene() == nullptr && !session_.is_loading()); }
  const Interface& interface() const { return interface_; }
  const Display& display() const { return display_; }

  /// Called while the frame that was just presented is still there.
  std::function<void(const RenderedFrame&)> after_presenting;

 private:
  const ViewOptions& options_;
  ViewerState& session_;
  Window& window_;
  const Stopwatch& launch_;
  Display display_;
  Interface interface_;
  GLuint planes_texture_ = 0;  ///< It goes with the window's context.
  uint64_t planes_serial_ = 0;
  std::string title_;
  bool has_failed_ = false;
};

}  // namespace sundog
