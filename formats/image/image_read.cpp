#include <stb_image.h>
#include <webp/decode.h>

#include <algorithm>
#include <climits>
#include <memory>

#include "core/error.h"
#include "core/text.h"
#include "formats/image/exr.h"
#include "formats/image/image_file.h"

namespace sundog {
namespace {

Bitmap decode_pfm(std::string_view bytes, const std::string& name) {
  const size_t channels = take_word(bytes) == "PF" ? 3 : 1;
  const auto width = parse_integer(take_word(bytes)), height = parse_integer(take_word(bytes));
  const auto scale = parse_number(take_word(bytes));
  if (!width || !height || !scale || !is_finite(*scale)) fail("{}: the PFM header is malformed", name);
  require_image_size(*width, *height, name);
  const auto columns = static_cast<size_t>(*width), rows = static_cast<size_t>(*height);
  const size_t needed = columns * rows * channels * sizeof(float);
  if (bytes.size() <= needed) fail("{}: the file is cut short: its pixels need {} bytes", name, needed);
  bytes.remove_prefix(bytes.starts_with("\r\n") && bytes.size() > needed + 1 ? 2 : 1);

  const auto value = [&](size_t index) {
    uint32_t bits = 0;
    std::memcpy(&bits, &bytes[index * sizeof(bits)], sizeof(bits));
    return bits_float(*scale > 0 ? __builtin_bswap32(bits) : bits) * static_cast<float>(std::abs(*scale));
  };
  Bitmap bitmap{.width = static_cast<int>(columns), .height = static_cast<int>(rows), .is_linear = true};
  bitmap.floats.reserve(columns * rows);
  for (size_t row = rows; row-- > 0;) {
    for (size_t at = row * columns * channels; at < (row + 1) * columns * channels; at += channels) {
      bitmap.floats.push_back({channels == 3 ? Rgb{value(at), value(at + 1), value(at + 2)} : gray(value(at)), 1});
    }
  }
  return bitmap;
}

/// Feeds stb_image, which pads a short file with zeros, and notes whether it asked for more than there is.
struct StbSource {
  std::string_view rest;
  bool is_radiance = false;
  bool ran_out = false;
  const char* buffer = nullptr;

  static int read(void* self, char* to, int wanted) {
    StbSource& source = *static_cast<StbSource*>(self);
    // Reads that refill the decoder's small buffer may overshoot the end; reads of whole rows may not.
    const bool is_refill = source.buffer == nullptr || to == source.buffer;
    if (source.buffer == nullptr) source.buffer = to;
    const size_t given = source.rest.copy(to, static_cast<size_t>(wanted));
    source.rest.remove_prefix(given);
    if (is_refill ? given == 0 : given < static_cast<size_t>(wanted)) {
      source.ran_out = true;
      // Zeros would be runs of length zero to the Radiance decoder, which then never finishes its row.
      std::memset(to + given, 1, static_cast<size_t>(wanted) - given);
      if (source.is_radiance) return wanted;
    }
    return static_cast<int>(given);
  }
  static void skip(void* self, int count) {
    std::string_view& rest = static_cast<StbSource*>(self)->rest;
    rest.remove_prefix(std::min(rest.size(), static_cast<size_t>(count)));
  }
  static int at_end(void* self) { return static_cast<int>(static_cast<StbSource*>(self)->rest.empty()); }
};

/// stb_image allocates for a chunk of a PNG before it finds that the chunk is not there.
bool has_whole_chunks(std::string_view png) {
  constexpr size_t signature_bytes = 8, head_bytes = 8, checksum_bytes = 4;
  for (size_t at = signature_bytes; at + head_bytes <= png.size() && png.substr(at + 4, 4) != "IEND";) {
    uint32_t length = 0;
    std::memcpy(&length, &png[at], sizeof(length));
    at += head_bytes + __builtin_bswap32(length) + checksum_bytes;
    if (at > png.size()) return false;
  }
  return true;
}

Bitmap decode_with_stb(std::string_view bytes, const std::string& name) {
  if (bytes.size() > INT_MAX) fail("{}: image files are limited to 2 GiB", name);
  const bool is_png = bytes.starts_with("\x89PNG");
  if (is_png && !has_whole_chunks(bytes)) fail("{}: the file is cut short, within a chunk", name);
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const int size = static_cast<int>(bytes.size());
  Bitmap bitmap;
  int channels = 0;
  if (stbi_info_from_memory(data, size, &bitmap.width, &bitmap.height, &channels) == 0) {
    fail("{}: not an image that can be read (PNG, JPEG, WebP, TGA, BMP, GIF, PNM, HDR, EXR or PFM)", name);
  }
  bitmap.height = std::abs(bitmap.height);  // top-down BMP files store it negated
  require_image_size(bitmap.width, bitmap.height, name);
  const size_t count = static_cast<size_t>(bitmap.width) * static_cast<size_t>(bitmap.height);
  // A JPEG spends a bit or more on each block of 8x8, and a PNG on each pixel before it is deflated.
  if ((bytes.starts_with("\xff\xd8") && count / 1024 > bytes.size()) ||
      (is_png && count / (8 * best_deflate_ratio) > bytes.size()))
    fail("{}: the file is cut short: {} bytes cannot hold {}x{} pixels", name, bytes.size(), bitmap.width,
         bitmap.height);
  bitmap.is_linear = stbi_is_hdr_from_memory(data, size) != 0;

  const auto decode = [&]<class T>(T* (*load)(const stbi_io_callbacks*, void*, int*, int*, int*, int)) {
    const stbi_io_callbacks callbacks{StbSource::read, StbSource::skip, StbSource::at_end};
    StbSource source{.rest = bytes, .is_radiance = bitmap.is_linear};
    std::unique_ptr<T[], void (*)(void*)> pixels(load(&callbacks, &source, &bitmap.width, &bitmap.height, &channels, 4),
                                                 stbi_image_free);
    if (source.ran_out) fail("{}: the file is cut short", name);
    if (!pixels) fail("{}: the image is damaged or cut short ({})", name, stbi_failure_reason());
    return pixels;
  };
  if (bitmap.is_linear) {
    const auto pixels = decode(stbi_loadf_from_callbacks);
    bitmap.floats.resize(count);
    std::memcpy(bitmap.floats.data(), pixels.get(), count * sizeof(Rgba));
  } else if (stbi_is_16_bit_from_memory(data, size) != 0) {
    const auto pixels = decode(stbi_load_16_from_callbacks);
    const auto value = [&](size_t index) { return static_cast<float>(pixels[index]) / 65535; };
    bitmap.floats.reserve(count);
    for (size_t i = 0; i < 4 * count; i += 4) {
      bitmap.floats.push_back({{value(i), value(i + 1), value(i + 2)}, value(i + 3)});
    }
  } else {
    const auto pixels = decode(stbi_load_from_callbacks);
    bitmap.bytes.resize(count);
    std::memcpy(bitmap.bytes.data(), pixels.get(), count * sizeof(uint32_t));
  }
  return bitmap;
}

Bitmap decode_webp(std::string_view bytes, const std::string& name) {
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  Bitmap bitmap;
  if (WebPGetInfo(data, bytes.size(), &bitmap.width, &bitmap.height) == 0) fail("{}: the WebP header is damaged", name);
  require_image_size(bitmap.width, bitmap.height, name);
  const std::unique_ptr<uint8_t[], void (*)(void*)> pixels(
      WebPDecodeRGBA(data, bytes.size(), &bitmap.width, &bitmap.height), WebPFree);
  if (!pixels) fail("{}: the WebP image is damaged, cut short or animated", name);
  bitmap.bytes.resize(static_cast<size_t>(bitmap.width) * static_cast<size_t>(bitmap.height));
  std::memcpy(bitmap.bytes.data(), pixels.get(), bitmap.bytes.size() * sizeof(uint32_t));
  return bitmap;
}

Bitmap with_alpha_noted(Bitmap bitmap) {
  bitmap.has_alpha = std::ranges::any_of(bitmap.bytes, [](uint32_t pixel) { return pixel >> 24 != 0xff; }) ||
                     std::ranges::any_of(bitmap.floats, [](const Rgba& pixel) { return pixel.alpha < 1; });
  return bitmap;
}

}  // namespace

Bitmap decode_bitmap(std::string_view bytes, const std::string& name) {
  if (bytes.starts_with("PF") || bytes.starts_with("Pf")) return decode_pfm(bytes, name);
  const bool is_webp = bytes.size() >= 12 && bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP";
  return with_alpha_noted(is_webp ? decode_webp(bytes, name) : decode_with_stb(bytes, name));
}

Bitmap read_bitmap(const Path& path) {
  const std::string bytes = read_file(path);
  return bytes.starts_with("\x76\x2f\x31\x01") ? with_alpha_noted(read_exr(path)) : decode_bitmap(bytes, path.string());
}

Image read_image(const Path& path) { return to_linear(read_bitmap(path)); }

Image to_linear(const Bitmap& bitmap) {
  Image image(bitmap.width, bitmap.height);
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    const auto channel = [&](int shift) { return static_cast<float>(bitmap.bytes[i] >> shift & 0xff) / 255; };
    const Rgb stored = bitmap.bytes.empty() ? bitmap.floats[i].color : Rgb{channel(0), channel(8), channel(16)};
    image.pixels[i] = bitmap.is_linear ? stored : srgb_to_linear(stored);
  }
  return image;
}

}  // namespace sundog
