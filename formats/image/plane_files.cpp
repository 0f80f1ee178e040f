#include "formats/image/plane_files.h"

#include <png.h>

#include "formats/image/image_header.h"

namespace sundog {

void write_plain_png(const Path& path, int width, int height, std::span<const uint16_t> values, int bits,
                     const Metadata& metadata) {
  const auto on_error = [](png_structp /*png*/, const char* cause) { fail("cannot encode a PNG: {}", cause); };
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, nullptr);
  png_infop info = png_create_info_struct(png);
  const std::shared_ptr<void> at_end(nullptr, [&](void* /*none*/) { png_destroy_write_struct(&png, &info); });
  std::string file;
  const auto add_bytes = [](png_structp own, png_bytep bytes, size_t count) {
    static_cast<std::string*>(png_get_io_ptr(own))->append(reinterpret_cast<const char*>(bytes), count);
  };
  png_set_write_fn(png, &file, add_bytes, [](png_structp /*png*/) {});
  const size_t row_values = values.size() / height;
  png_set_compression_level(png, 1);
  png_set_IHDR(png, info, width, height, bits,
               row_values == static_cast<size_t>(width) ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(png, info);
  for (std::vector<png_byte> row; !values.empty(); values = values.subspan(row_values), row.clear()) {
    for (const uint16_t value : values.first(row_values)) {
      if (bits == 16) row.push_back(value >> 8);
      row.push_back(value & 255);
    }
    png_write_row(png, row.data());
  }
  png_write_end(png, info);
  add_png_text(file, metadata);
  write_file(path, file);
}

void write_npy(const Path& path, int width, int height, std::span<const float> values) {
  // The signature, version 1.0, and the length of a header that ends at byte 128.
  constexpr std::string_view start("\x93NUMPY\1\0\x76\0", 10);
  const std::string header =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", height, width);
  write_file(path, fmt::format("{}{:117}\n{}", start, header, bytes_of(values)));
}

}  // namespace sundog
