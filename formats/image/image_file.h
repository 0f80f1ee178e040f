// Reads and writes image files.
#pragma once

#include <array>
#include <utility>

#include "core/file.h"
#include "core/image.h"
#include "formats/image/primaries.h"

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
void write_image(const Path& path, const DisplayImage& image, std::span<const uint8_t> alpha, const Metadata& metadata,
                 bool is_srgb = true);

/// One value for each pixel.
struct FloatChannel {
  std::string name;
  const float* first = nullptr;
  size_t stride = 1;      ///< In floats.
  bool is_color = false;  ///< Otherwise no bit of it may be lost.
};

struct ExrOptions {
  bool is_half = false;  ///< For the colours.
  ExrCompression compression = ExrCompression::Zip;
  Primaries primaries = rec709_primaries;
};

/// Whether it would round channels of floats. A file with any that are not colours gets zip in its place.
inline bool rounds_floats(ExrCompression compression) {
  return compression == ExrCompression::Pxr24 || compression >= ExrCompression::Dwaa;
}

/// Metadata of these names is 16 numbers with commas between, which an EXR holds as a matrix.
inline bool is_matrix_name(std::string_view name) { return name == "worldToCamera" || name == "worldToNDC"; }

std::array<FloatChannel, 3> rgb_channels(const Image& image);

/// Writes an .exr of any channels, or a .pfm of one or three.
void write_channels(const Path& path, int width, int height, std::span<const FloatChannel> channels,
                    const Metadata& metadata, const ExrOptions& options = {});

}  // namespace sundog
