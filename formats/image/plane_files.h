// Numbers for each pixel, with rows from the top, in the forms that datasets use.
#pragma once

#include "formats/image/image_file.h"

namespace sundog {

/// A grey or RGBA PNG of 8 or 16 bits, which claims no gamma.
void write_plain_png(const Path& path, int width, int height, std::span<const uint16_t> values, int bits,
                     const Metadata& metadata = {});
/// NumPy's format, as float32 [y, x].
void write_npy(const Path& path, int width, int height, std::span<const float> values);

}  // namespace sundog
