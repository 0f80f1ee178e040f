#include <webp/decode.h>

#include <algorithm>
#include <memory>

#include "core/error.h"
#include "core/text.h"
#include "formats/image/decoders.h"
#include "formats/image/exr.h"
#include "formats/reader/isolation.h"

namespace sundog {
namespace {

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

bool is_tiff(std::string_view bytes) {
  using namespace std::string_view_literals;
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, bytes.substr(0, 4)) > 0;
}

/// libtiff runs in the helper.
Bitmap decode_tiff(std::string_view bytes, const std::string& name) {
  const std::shared_ptr<Pipe> pipe = start_helper({"libtiff's image reader", name});
  pipe->send(name);
  pipe->send(bytes);
  Bitmap bitmap{.width = pipe->receive<int>(), .height = pipe->receive<int>(), .is_linear = pipe->receive<bool>()};
  const auto receive = [&](auto& pixels) {
    pixels.resize(pipe->receive<size_t>());
    pipe->receive_bytes(pixels.data(), pixels.size() * sizeof(pixels[0]));
  };
  receive(bitmap.bytes);
  receive(bitmap.floats);
  return bitmap;
}

Bitmap with_alpha_noted(Bitmap bitmap) {
  bitmap.has_alpha = std::ranges::any_of(bitmap.bytes, [](uint32_t pixel) { return pixel >> 24 != 0xff; }) ||
                     std::ranges::any_of(bitmap.floats, [](const Rgba& pixel) { return pixel.alpha < 1; });
  return bitmap;
}

}  // namespace

Bitmap decode_bitmap(std::string_view bytes, const std::string& name) {
  const auto is = [bytes](auto... signatures) { return (bytes.starts_with(signatures) || ...); };
  const bool is_webp = bytes.size() >= 12 && is("RIFF") && bytes.substr(8, 4) == "WEBP";
  const auto decode = is("\x89PNG")                ? decode_png
                      : is("PF", "Pf")             ? decode_pfm
                      : is("P2", "P3", "P5", "P6") ? decode_pnm
                      : is("#?")                   ? decode_radiance
                      : is_tiff(bytes)             ? decode_tiff
                      : is_webp                    ? decode_webp
                                                   : decode_with_stb;
  return with_alpha_noted(decode(bytes, name));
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
    if (bitmap.to_rec709) image.pixels[i] = bitmap.to_rec709->vector(image.pixels[i]);
  }
  return image;
}

}  // namespace sundog
