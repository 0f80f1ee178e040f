// Draws boxes and small white text into a picture.
#pragma once

#include "core/image.h"

namespace sundog {

/// Of the font, in its own pixels.
constexpr int text_height = 8;
int text_width(std::string text);

class Canvas {
 public:
  explicit Canvas(DisplayImage& image) : image_(image) {}

  void fill(int left, int top, int right, int bottom, Rgb code, float coverage = 1);
  /// The text is printable ASCII.
  void write(int left, int top, int scale, std::string text);

 private:
  DisplayImage& image_;
};

}  // namespace sundog
