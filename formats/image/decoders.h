// One function for each family of image files. Errors start with `name`.
#pragma once

#include "formats/image/image_file.h"

namespace sundog {

Bitmap decode_png(std::string_view bytes, const std::string& name);
/// PGM and PPM, as text or binary.
Bitmap decode_pnm(std::string_view bytes, const std::string& name);
Bitmap decode_pfm(std::string_view bytes, const std::string& name);
Bitmap decode_radiance(std::string_view bytes, const std::string& name);
/// JPEG, TGA, BMP and GIF, and Radiance pictures with the plainest of headers.
Bitmap decode_with_stb(std::string_view bytes, const std::string& name);

}  // namespace sundog
