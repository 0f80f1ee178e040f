// libpng, unlike stb_image, tests the checksums and inflates no more than the image needs.
#include <png.h>
#include <zlib.h>

#include "formats/image/decoders.h"

namespace sundog {
namespace {

/// libpng finds a damaged chunk only when it gets there, by which time a small file may have filled the memory.
void check_data_chunks(std::string_view bytes, const std::string& name) {
  constexpr size_t signature_bytes = 8, frame_bytes = 12;
  for (size_t at = signature_bytes; at + frame_bytes <= bytes.size();) {
    const auto* const chunk = reinterpret_cast<const png_byte*>(&bytes[at]);
    const size_t length = png_get_uint_32(chunk);
    if (length > bytes.size() - at - frame_bytes) return;
    if (bytes.substr(at + 4, 4) == "IDAT" && crc32_z(0, chunk + 4, 4 + length) != png_get_uint_32(chunk + 8 + length))
      fail("{}: the PNG file is damaged: a checksum fails", name);
    at += frame_bytes + length;
  }
}

class PngDecoder {
 public:
  PngDecoder(std::string_view bytes, const std::string& name) : rest_(bytes), name_(name) {
    png_set_read_fn(png_, this, read);
    // Colour profiles and texts are of no use here, and are often faulty.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  }
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Bitmap decode() {
    const size_t file_bytes = rest_.size();
    png_read_info(png_, info_);
    const size_t width = png_get_image_width(png_, info_), height = png_get_image_height(png_, info_);
    require_image_size(static_cast<int64_t>(width), static_cast<int64_t>(height), name_);
    if (png_get_rowbytes(png_, info_) * height / best_deflate_ratio > file_bytes)
      fail("{}: the file is cut short: {} bytes cannot hold {}x{} pixels", name_, file_bytes, width, height);

    Bitmap bitmap{.width = static_cast<int>(width), .height = static_cast<int>(height)};
    if (png_get_bit_depth(png_, info_) <= 8) {
      bitmap.bytes = read_rgba<uint32_t>(width, height);
      return bitmap;
    }
    bitmap.floats.reserve(width * height);
    for (const auto& [red, green, blue, alpha] : read_rgba<std::array<uint16_t, 4>>(width, height)) {
      const auto value = [](uint16_t code) { return static_cast<float>(code) / 65535; };
      bitmap.floats.push_back({{value(red), value(green), value(blue)}, value(alpha)});
    }
    return bitmap;
  }

 private:
  template <class Pixel>
  std::vector<Pixel> read_rgba(size_t width, size_t height) {
    png_set_expand(png_);
    png_set_gray_to_rgb(png_);
    png_set_add_alpha(png_, 0xffff, PNG_FILLER_AFTER);
    png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    std::vector<Pixel> pixels;
    pixels.reserve(width * height);
    for (int pass = 0; pass < passes; ++pass) {
      for (size_t row = 0; row < height; ++row) {
        if (pass == 0) pixels.resize((row + 1) * width);  // memory is touched only as the rows prove to be there
        png_read_row(png_, reinterpret_cast<png_bytep>(&pixels[row * width]), nullptr);
      }
    }
    return pixels;
  }

  static const std::string& name_in(png_structp png) { return static_cast<PngDecoder*>(png_get_error_ptr(png))->name_; }

  static void read(png_structp png, png_bytep to, size_t count) {
    std::string_view& rest = static_cast<PngDecoder*>(png_get_io_ptr(png))->rest_;
    if (rest.copy(reinterpret_cast<char*>(to), count) < count) fail("{}: the file is cut short", name_in(png));
    rest.remove_prefix(count);
  }

  static void on_error(png_structp png, const char* text) {
    const std::string_view cause = text;
    const bool is_checksum = cause.ends_with("CRC error") || cause.ends_with("incorrect data check");
    fail("{}: the PNG file is damaged{} ({})", name_in(png), is_checksum ? ": a checksum fails" : "", cause);
  }

  /// libpng only warns of two failed checksums that bear on the pixels.
  static void on_warning(png_structp png, const char* text) {
    const std::string_view cause = text;
    if (cause == "tRNS: CRC error" || cause == "IDAT: incorrect data check") on_error(png, text);
  }

  std::string_view rest_;
  const std::string& name_;
  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning);
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

Bitmap decode_png(std::string_view bytes, const std::string& name) {
  check_data_chunks(bytes, name);
  return PngDecoder(bytes, name).decode();
}

}  // namespace sundog
