// From premultiplied radiance to the code values and straight alpha of a PNG.
#pragma once

#include "core/image.h"
#include "scene/settings.h"

namespace sundog {

struct StraightImage {
  DisplayImage colors;
  std::vector<uint8_t> alpha;  ///< Empty if the image is opaque.
};

/// Divides by alpha before the tone map, so that an edge has the colour of its surface.
Rgba tone_map_surface(Rgba premultiplied, float exposure, ToneMap curve);
/// Straight alpha cannot hold light that covers nothing, so alpha rises until the pixel looks over black as it would in
/// an opaque image.
Rgba tone_map_fire(Rgba premultiplied, float exposure, ToneMap curve);

StraightImage tone_map_straight(const Image& image, std::span<const float> alpha, const RenderSettings& settings,
                                bool has_fire);

/// For an image without alpha.
DisplayImage tone_map(const Image& image, float exposure, ToneMap curve);

}  // namespace sundog
