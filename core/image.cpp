#include "core/image.h"

#include <algorithm>

#include "core/error.h"

namespace sundog {

void require_image_size(int64_t width, int64_t height, const std::string& place) {
  if (std::min(width, height) < 1 || std::max(width, height) > max_image_side || width * height > max_image_pixels) {
    fail("{}: an image of {}x{} is outside the limits: 1 to {} pixels a side, {} in all", place, width, height,
         max_image_side, max_image_pixels);
  }
}

}  // namespace sundog
