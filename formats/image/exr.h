// OpenEXR, kept to one file.
#pragma once

#include "formats/image/image_file.h"

namespace sundog {

Bitmap read_exr(const Path& path);
std::string encode_exr(int width, int height, std::span<const FloatChannel> channels, const Metadata& metadata);

}  // namespace sundog
