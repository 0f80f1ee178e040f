// Encodes in memory, because stb_image_write does not notice a file that was cut short.
#include <stb_image_write.h>

#include "core/error.h"
#include "core/exr.h"
#include "core/image.h"
#include "core/names.h"
#include "core/text.h"

namespace sundog {
namespace {

constexpr Named<ImageFormat> formats[] = {{".png", ImageFormat::Png},   {".jpg", ImageFormat::Jpeg},
                                          {".jpeg", ImageFormat::Jpeg}, {".exr", ImageFormat::Exr},
                                          {".pfm", ImageFormat::Pfm},   {".hdr", ImageFormat::Hdr}};
constexpr int jpeg_quality = 95;

void append(void* bytes, void* data, int size) {
  static_cast<std::string*>(bytes)->append(static_cast<const char*>(data), static_cast<size_t>(size));
}

std::string encode_pfm(const Image& image) {
  static_assert(std::endian::native == std::endian::little);
  std::string bytes = fmt::format("PF\n{} {}\n-1\n", image.width, image.height);
  for (int y = image.height - 1; y >= 0; --y) {
    bytes += bytes_of(std::span(&image.at(0, y), static_cast<size_t>(image.width)));
  }
  return bytes;
}

/// The format has no sign, and filters with negative lobes can leave a pixel below zero.
std::string encode_hdr(Image image) {
  for (Rgb& pixel : image.pixels) pixel = max(pixel, gray(0));
  std::string bytes;
  stbi_write_hdr_to_func(append, &bytes, image.width, image.height, 3, reinterpret_cast<float*>(image.pixels.data()));
  return bytes;
}

void write_encoded(const Path& path, const std::string& bytes) {
  if (bytes.empty()) fail("{}: the image could not be encoded", path.string());
  write_file(path, bytes);
}

}  // namespace

ImageFormat output_format(const Path& path) {
  const auto format = find_named(formats, lowercase(path.extension().string()));
  if (!format) fail("{}: the name must end in one of {}", path.string(), list_names(formats));
  return *format;
}

void write_image(const Path& path, const Image& image) {
  const ImageFormat format = output_format(path);
  require_image_size(image.width, image.height, path.string());
  if (!is_linear(format)) fail("{}: this format needs a tone-mapped image", path.string());
  write_encoded(path, format == ImageFormat::Exr   ? encode_exr(image)
                      : format == ImageFormat::Pfm ? encode_pfm(image)
                                                   : encode_hdr(image));
}

void write_image(const Path& path, const DisplayImage& image) {
  const ImageFormat format = output_format(path);
  require_image_size(image.width, image.height, path.string());
  if (is_linear(format)) fail("{}: this format needs a linear image", path.string());
  std::string bytes;
  if (format == ImageFormat::Png) {
    stbi_write_png_to_func(append, &bytes, image.width, image.height, 3, image.pixels.data(), 3 * image.width);
  } else {
    stbi_write_jpg_to_func(append, &bytes, image.width, image.height, 3, image.pixels.data(), jpeg_quality);
  }
  write_encoded(path, bytes);
}

}  // namespace sundog
