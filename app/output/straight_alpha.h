// From premultiplied radiance to the code values and straight alpha of a PNG.
#pragma once

#include "core/image.h"
#include "scene/settings.h"

namespace sundog {

struct StraightImage {
  DisplayImage colors;
  std::vector<uint8_t> alpha;  ///< Empty if the image is opaque.
};

/// Divides by alpha before the tone map, so that an edge has the colour of its surface. Straight alpha cannot hold
/// light that covers nothing, so where a pixel glows, as thin fire does, alpha rises until it can.
Rgba tone_map_straight(Rgba premultiplied, float exposure, ToneMap curve);

StraightImage tone_map_straight(const Image& image, std::span<const float> alpha, float exposure, ToneMap curve);

}  // namespace sundog
