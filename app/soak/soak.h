// sundog soak.
#pragma once

#include "app/options.h"
#include "app/soak/frame.h"

namespace sundog {

/// The viewer, as a soak drives it.
class SoakScreen {
 public:
  SoakScreen() = default;
  SoakScreen(const SoakScreen&) = delete;
  SoakScreen& operator=(const SoakScreen&) = delete;
  virtual ~SoakScreen() = default;

  /// Opens a scene, which is named as in a SoakFrame, unless it is open. False while it is still loading.
  virtual bool load(const std::string& scene) = 0;
  /// Returns once the frame is on the screen. With `resizes`, the window takes a size that the frame suggests, and
  /// otherwise its usual one.
  virtual std::optional<Fault> show(const SoakFrame& frame, bool resizes) = 0;
  virtual bool is_closed() const = 0;
  virtual bool uses_interop() const = 0;
};

/// Makes the screen for a soak with these options, which stay valid.
using ScreenMaker = std::function<std::unique_ptr<SoakScreen>(const SoakOptions&)>;

ExitStatus run_soak(const SoakOptions& given, const ScreenMaker& make_screen = {});

}  // namespace sundog
