#include "core/error.h"
#include "core/names.h"
#include "core/text.h"
#include "formats/image/exr.h"
#include "formats/image/image_header.h"
#include "formats/image/stb_encoders.h"

namespace sundog {
namespace {

constexpr Named<ImageFormat> formats[] = {{".png", ImageFormat::Png},   {".jpg", ImageFormat::Jpeg},
                                          {".jpeg", ImageFormat::Jpeg}, {".exr", ImageFormat::Exr},
                                          {".pfm", ImageFormat::Pfm},   {".hdr", ImageFormat::Hdr}};

std::string encode_pfm(int width, int height, std::span<const FloatChannel> channels) {
  static_assert(std::endian::native == std::endian::little);
  std::string bytes = fmt::format("P{}\n{} {}\n-1\n", channels.size() == 1 ? 'f' : 'F', width, height);
  const auto columns = static_cast<size_t>(width);
  std::vector<float> row(columns * channels.size());
  bytes.reserve(bytes.size() + row.size() * sizeof(float) * static_cast<size_t>(height));
  for (auto y = static_cast<size_t>(height); y-- > 0;) {
    for (size_t c = 0; c < channels.size(); ++c) {
      for (size_t x = 0; x < columns; ++x)
        row[x * channels.size() + c] = channels[c].first[(y * columns + x) * channels[c].stride];
    }
    bytes += bytes_of<float>(row);
  }
  return bytes;
}

ImageFormat checked_format(const Path& path, int width, int height, const Metadata& metadata) {
  const ImageFormat format = output_format(path);
  require_image_size(width, height, path.string());
  require_header_names(metadata, path.string());
  return format;
}

void write_encoded(const Path& path, std::string bytes, const std::function<void(std::string&)>& add_header) {
  if (bytes.empty()) fail("{}: there is not enough memory to encode the image", path.string());
  add_header(bytes);
  write_file(path, bytes);
}

}  // namespace

ImageFormat output_format(const Path& path) {
  const auto format = find_named(formats, lowercase(path.extension().string()));
  if (!format) fail("{}: the name must end in one of {}", path.string(), list_names(formats));
  return *format;
}

void write_image(const Path& path, const Image& image) { write_image(path, image, {}); }
void write_image(const Path& path, const DisplayImage& image) { write_image(path, image, {}, {}); }

void write_image(const Path& path, const Image& image, const Metadata& metadata) {
  const ImageFormat format = checked_format(path, image.width, image.height, metadata);
  if (!is_linear(format)) fail("{}: this format needs a tone-mapped image", path.string());
  if (format == ImageFormat::Hdr) {
    write_encoded(path, encode_hdr(image), [&](std::string& file) { add_hdr_comments(file, metadata); });
  } else {
    write_channels(path, image.width, image.height, rgb_channels(image), metadata);
  }
}

void write_image(const Path& path, const DisplayImage& image, std::span<const uint8_t> alpha, const Metadata& metadata,
                 bool is_srgb) {
  const ImageFormat format = checked_format(path, image.width, image.height, metadata);
  if (is_linear(format)) fail("{}: this format needs a linear image", path.string());
  if (!alpha.empty() && (format != ImageFormat::Png || alpha.size() != image.pixels.size()))
    fail("{}: an alpha needs a PNG, and one value for each pixel", path.string());
  const bool is_png = format == ImageFormat::Png;
  write_encoded(path, is_png ? encode_png(image, alpha) : encode_jpeg(image), [&](std::string& file) {
    is_png ? add_png_text(file, metadata) : add_jpeg_comments(file, metadata);
    if (is_srgb) is_png ? mark_png_as_srgb(file) : mark_jpeg_as_srgb(file);
  });
}

std::array<FloatChannel, 3> rgb_channels(const Image& image) {
  const auto* const first = reinterpret_cast<const float*>(image.pixels.data());
  return {{{"R", first, 3}, {"G", first + 1, 3}, {"B", first + 2, 3}}};
}

void write_channels(const Path& path, int width, int height, std::span<const FloatChannel> channels,
                    const Metadata& metadata, const ExrOptions& options) {
  const ImageFormat format = checked_format(path, width, height, metadata);
  if (format != ImageFormat::Exr && (format != ImageFormat::Pfm || (channels.size() != 1 && channels.size() != 3)))
    fail("{}: this format cannot hold {} channels of floats", path.string(), channels.size());
  write_file(path, format == ImageFormat::Exr ? encode_exr(width, height, channels, metadata, options)
                                              : encode_pfm(width, height, channels));
}

}  // namespace sundog
