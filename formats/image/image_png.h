// The PNG encoder.
#pragma once

#include "formats/image/image_file.h"

namespace sundog {

/// RGBA if there is an `alpha`, which is straight. The bytes do not depend on the number of threads.
std::string encode_png(const DisplayImage& image, std::span<const uint8_t> alpha, const Metadata& metadata);

}  // namespace sundog
