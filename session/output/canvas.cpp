#include "session/output/canvas.h"

#include <stb_easy_font.h>

#include <utility>

#include "shaders/tone_map.h"

namespace sundog {

int text_width(std::string text) { return stb_easy_font_width(text.data()); }

void Canvas::fill(int left, int top, int right, int bottom, Rgb code, float coverage) {
  for (int y = max(top, 0); y < min(bottom, image_.height); ++y) {
    for (int x = max(left, 0); x < min(right, image_.width); ++x) {
      const float opacity = alpha_.empty() ? 1 : std::exchange(alpha_[image_.index(x, y)], 255) / 255.0f;
      image_.at(x, y) = to_bytes(mix(image_.at(x, y).as<float>() / 255 * opacity, saturate(code), coverage));
    }
  }
}

void Canvas::write(int left, int top, int scale, std::string text) {
  struct Corner {
    float x, y, z;
    uint32_t color;
  };
  std::vector<Corner> corners(64 * text.size());
  const int quads = stb_easy_font_print(0, 0, text.data(), nullptr, corners.data(),
                                        static_cast<int>(corners.size() * sizeof(Corner)));
  const auto scaled = [scale](float coordinate) { return static_cast<int>(coordinate) * scale; };
  for (size_t quad = 0; quad < static_cast<size_t>(quads); ++quad) {
    const Corner &first = corners[4 * quad], &opposite = corners[4 * quad + 2];
    fill(left + scaled(first.x), top + scaled(first.y), left + scaled(opposite.x), top + scaled(opposite.y), gray(1));
  }
}

}  // namespace sundog
