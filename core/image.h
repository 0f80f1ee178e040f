// Images in host memory, and their files. Rows run from the top.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "core/color.h"
#include "core/file.h"

namespace sundog {

constexpr int64_t max_image_side = 32768;
/// Also keeps every size within the PNG encoder's int arithmetic.
constexpr int64_t max_image_pixels = int64_t{1} << 28;

/// Throws unless an image of this size is within the limits.
void require_image_size(int64_t width, int64_t height, const std::string& place);

/// A picture with three channels of type T.
template <class T>
struct Picture {
  int width = 0, height = 0;
  std::vector<Vector3<T>> pixels;

  Picture() = default;
  Picture(int columns, int rows) : width(columns), height(rows), pixels(index(0, rows)) {}

  size_t index(int x, int y) const {
    return static_cast<size_t>(y) * static_cast<size_t>(width) + static_cast<size_t>(x);
  }
  Vector3<T>& at(int x, int y) { return pixels[index(x, y)]; }
  const Vector3<T>& at(int x, int y) const { return pixels[index(x, y)]; }
};

/// Linear radiance.
using Image = Picture<float>;
/// sRGB code values.
using DisplayImage = Picture<uint8_t>;

/// A decoded file with its values as stored. One of the two arrays is filled.
struct Bitmap {
  int width = 0, height = 0;
  bool has_alpha = false;       ///< Some pixel is not opaque.
  bool is_linear = false;       ///< The format holds radiance rather than code values.
  std::vector<uint32_t> bytes;  ///< RGBA, red in the low byte.
  std::vector<Rgba> floats;
};

/// Reads PNG, JPEG, WebP, TGA, BMP, GIF, PNM, Radiance HDR, OpenEXR or PFM.
Bitmap read_bitmap(const Path& path);
/// The same from memory, for all but OpenEXR. Errors start with `name`.
Bitmap decode_bitmap(std::string_view bytes, const std::string& name);
/// As linear RGB; integer formats are taken to be sRGB.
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
