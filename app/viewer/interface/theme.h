// The interface's style, and its one texture, which holds the font and the presets' thumbnails.
#pragma once

#include <imgui.h>

#include <atomic>
#include <future>

#include "core/image.h"

namespace sundog {

class Theme {
 public:
  /// `wake` is called from another thread once the thumbnails are rendered.
  explicit Theme(std::function<void()> wake) : wake_(std::move(wake)) {}
  Theme(const Theme&) = delete;
  Theme& operator=(const Theme&) = delete;
  ~Theme() { is_ending_ = true; }

  /// Between frames. The display has this scale, and `density` pixels a window unit. Returns whether the texture has
  /// changed.
  bool refresh(float scale, float density);

  /// A grid of buttons for the presets of materials or of environments. Gives the one that was clicked. The first call
  /// starts to render the thumbnails.
  std::optional<size_t> choose_material();
  std::optional<size_t> choose_environment();

 private:
  std::optional<size_t> choose(const std::vector<std::string_view>& names, size_t first_thumbnail);
  void build_texture();

  std::function<void()> wake_;
  float scale_ = 0, density_ = 0;
  std::vector<DisplayImage> thumbnails_;
  std::vector<int> places_;  ///< In the texture.
  std::atomic<bool> is_ending_ = false, has_rendered_ = false;
  std::future<std::vector<DisplayImage>> rendering_;  ///< Last, so that its thread ends before the rest does.
};

}  // namespace sundog
