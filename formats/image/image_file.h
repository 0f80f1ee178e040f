// Reads and writes image files.
#pragma once

#include <array>
#include <utility>

#include "core/file.h"
#include "core/image.h"

namespace sundog {

/// Reads PNG, JPEG, WebP, TIFF, TGA, BMP, GIF, PNM, Radiance HDR, OpenEXR or PFM.
Bitmap read_bitmap(const Path& path);
/// The same from memory, for all but OpenEXR. Errors start with `name`.
Bitmap decode_bitmap(std::string_view bytes, const std::string& name);
/// As linear RGB; integer formats are taken to be sRGB.
Image to_linear(const Bitmap& bitmap);
Image read_image(const Path& path);

enum class ImageFormat : uint8_t { Png, Jpeg, Exr, Pfm, Hdr };

/// From the extension; throws if that names no format that can be written.
ImageFormat output_format(const Path& path);
inline bool is_linear(ImageFormat format) { return format != ImageFormat::Png && format != ImageFormat::Jpeg; }

/// Writes .exr (32-bit float), .pfm or .hdr.
void write_image(const Path& path, const Image& image);
/// Writes .png or .jpg.
void write_image(const Path& path, const DisplayImage& image);

/// Names and values for a file's header. A PFM has no place for them.
using Metadata = std::vector<std::pair<std::string, std::string>>;

void write_image(const Path& path, const Image& image, const Metadata& metadata);
/// `alpha` is straight, and empty if the image is opaque. Only a PNG can have one.
void write_image(const Path& path, const DisplayImage& image, std::span<const uint8_t> alpha, const Metadata& metadata);

/// One value for each pixel.
struct FloatChannel {
  std::string name;
  const float* first = nullptr;
  size_t stride = 1;  ///< In floats.
};

std::array<FloatChannel, 3> rgb_channels(const Image& image);

/// Writes an .exr of any channels, or a .pfm of one or three, without changing a bit.
void write_channels(const Path& path, int width, int height, std::span<const FloatChannel> channels,
                    const Metadata& metadata);

}  // namespace sundog
