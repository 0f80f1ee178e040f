// From radiance to the code values and straight alpha of a PNG.
#pragma once

#include "session/output/rendering.h"

namespace sundog {

struct StraightImage {
  DisplayImage colors;
  std::vector<uint8_t> alpha;  ///< Empty if the image is opaque.
};

/// Over its backdrop, if it has one. Without `keeps_alpha`, a transparent image is over black.
StraightImage tone_map(const Rendering& rendering, bool keeps_alpha);
/// For an image without alpha.
DisplayImage tone_map(const Image& image, float exposure, ToneMap curve);
/// The linear image over its backdrop, if it has one.
Image over_backdrop(const Rendering& rendering);

}  // namespace sundog
