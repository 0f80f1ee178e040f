// Draws boxes and small white text into a picture.
#pragma once

#include <span>

#include "core/image.h"

namespace sundog {

/// Of the font, in its own pixels.
constexpr int text_height = 8;
int text_width(std::string text);
/// What suits an image of that size.
inline int text_scale(int width, int height) { return max(min(width, height) / 340, 1); }

class Canvas {
 public:
  /// `alpha` is straight, or empty. What is drawn on becomes opaque.
  explicit Canvas(DisplayImage& image, std::span<uint8_t> alpha = {}) : image_(image), alpha_(alpha) {}

  int width() const { return image_.width; }
  int height() const { return image_.height; }

  void fill(int left, int top, int right, int bottom, Rgb code, float coverage = 1);
  /// The text is printable ASCII.
  void write(int left, int top, int scale, std::string text);

 private:
  DisplayImage& image_;
  std::span<uint8_t> alpha_;
};

}  // namespace sundog
