// A key to an image's colours, drawn into it.
#pragma once

#include "core/error.h"
#include "scene/scene.h"

namespace sundog {

struct ColorBar {
  std::string title;
  ValueRange range;
  std::function<Rgb(float)> code_at;  ///< The sRGB code values for a value in the range.
};

/// For the first volume whose values have colours in this mode.
std::optional<ColorBar> color_bar_for(std::span<const Medium> media, const RenderSettings& settings);

/// At the right edge, sized to the image.
void draw_color_bar(const ColorBar& bar, DisplayImage& image);
/// `alpha` is straight, or empty. The bar's panel becomes opaque.
void draw_color_bar(const ColorBar& bar, DisplayImage& image, std::span<uint8_t> alpha);

/// The bar that the settings ask for, or a warning if this output cannot have it.
std::optional<ColorBar> color_bar_to_draw(const Path& output, std::span<const Medium> media,
                                          const RenderSettings& settings, Warnings& warnings);

}  // namespace sundog
