#include "app/soak/contact_sheet.h"

#include <algorithm>

#include "core/error.h"
#include "session/output/canvas.h"

namespace sundog {
namespace {

constexpr int sheet_columns = 10, sheet_rows = 12, thumbnail_width = 160, thumbnail_height = 90, caption_height = 24,
              gutter = 2;

}  // namespace

ContactSheet::ContactSheet()
    : tiles_(size_t{sheet_columns} * sheet_rows, DisplayImage(thumbnail_width, thumbnail_height + caption_height)) {}

void ContactSheet::add(const SoakFrame& frame, const DisplayImage& image) {
  if (count_ == tiles_.size()) {  // every other one goes, and this frame's number is a multiple of the new stride too
    for (size_t i = 1; i < count_ / 2; ++i) std::swap(tiles_[i], tiles_[2 * i]);
    count_ /= 2;
    stride_ *= 2;
  }
  DisplayImage& tile = tiles_[count_++];
  std::ranges::fill(tile.pixels, splat<uint8_t>(24));
  const double scale =
      min(static_cast<double>(thumbnail_width) / image.width, static_cast<double>(thumbnail_height) / image.height);
  const int width = max(static_cast<int>(image.width * scale), 1),
            height = max(static_cast<int>(image.height * scale), 1);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      tile.at(x + (thumbnail_width - width) / 2, y + (thumbnail_height - height) / 2) =
          image.at((2 * x + 1) * image.width / (2 * width), (2 * y + 1) * image.height / (2 * height));
    }
  }
  const std::string scene = frame.scene.substr(frame.scene.rfind(':') + 1);
  Canvas canvas(tile);
  canvas.write(2, thumbnail_height + 2, 1, fmt::format("{} {} {}x{}", frame.number, scene, image.width, image.height));
  canvas.write(2, thumbnail_height + 13, 1,
               fmt::format("{}, {}", name_of(render_modes, frame.settings.mode), frame.pose));
}

DisplayImage ContactSheet::picture() const {
  const int count = max(static_cast<int>(count_), 1), step_x = thumbnail_width + gutter,
            step_y = tiles_[0].height + gutter;
  DisplayImage sheet(min(count, sheet_columns) * step_x, (count + sheet_columns - 1) / sheet_columns * step_y);
  for (int i = 0; i < static_cast<int>(count_); ++i) {
    for (int y = 0; y < tiles_[i].height; ++y)
      std::copy_n(&tiles_[i].at(0, y), thumbnail_width,
                  &sheet.at(i % sheet_columns * step_x, i / sheet_columns * step_y + y));
  }
  return sheet;
}

}  // namespace sundog
