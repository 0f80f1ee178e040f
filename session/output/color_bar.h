// A key to an image's colours, drawn into it.
#pragma once

#include "core/error.h"
#include "scene/scene.h"
#include "session/output/canvas.h"

namespace sundog {

struct ColorBar {
  std::string title;
  ValueRange range;
  std::function<Rgb(float)> code_at;  ///< The sRGB code values for a value in the range.
};

/// For the first volume whose values have colours in this mode.
std::optional<ColorBar> color_bar_for(std::span<const Medium> media, const RenderSettings& settings);

/// What it takes of the right edge of an image of that size, in pixels.
int color_bar_width(const ColorBar& bar, int width, int height);
/// Its colours go through the settings' exposure and tone map, as the picture's have.
void draw_color_bar(const ColorBar& bar, const RenderSettings& settings, Canvas canvas);

/// The bar that the settings ask for, or a warning if this output cannot have it.
std::optional<ColorBar> color_bar_to_draw(const Path& output, std::span<const Medium> media,
                                          const RenderSettings& settings, Warnings& warnings);

}  // namespace sundog
