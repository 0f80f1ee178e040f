// OpenEXR, whose headers no other file needs.
#pragma once

#include "formats/image/image_file.h"

namespace sundog {

Bitmap read_exr(const Path& path);
/// From OpenEXR's column of six faces to a latitude-longitude map.
Image unfold_cube_map(const Image& strip, const std::string& place);
std::string encode_exr(int width, int height, std::span<const FloatChannel> channels, const Metadata& metadata,
                       const ExrOptions& options = {});

}  // namespace sundog
