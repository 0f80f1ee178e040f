// Noise leaves a render few repeats to find, so deflate looks for runs only, in strips that are packed side by side.
#include "formats/image/image_png.h"

#include <zlib.h>

#include <cstring>

#include "core/error.h"
#include "core/parallel.h"
#include "formats/image/image_header.h"

namespace sundog {
namespace {

constexpr size_t png_strip_bytes = 1 << 17;

std::string big_endian(uLong value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

void append_chunk(std::string& file, std::string_view type, std::string_view data) {
  file += big_endian(data.size());
  const size_t start = file.size();
  file.append(type).append(data);
  file += big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(file.data() + start), file.size() - start));
}

int paeth(int left, int above, int corner) {
  const int to_left = std::abs(above - corner), to_above = std::abs(left - corner),
            to_corner = std::abs(left + above - 2 * corner);
  const int other = to_above <= to_corner ? above : corner;
  return to_left <= min(to_above, to_corner) ? left : other;
}

/// Rows from `top` to before `bottom`, each with its filter's number and the Paeth predictor's errors.
std::vector<uint8_t> filter_rows(const DisplayImage& image, std::span<const uint8_t> alpha, int top, int bottom) {
  constexpr uint8_t paeth_filter = 4;
  const size_t step = alpha.empty() ? 3 : 4, width = static_cast<size_t>(image.width), row_bytes = step * width;
  std::vector<uint8_t> above(step + row_bytes), row(above);  // both start with the zeros left of the image
  const auto fetch = [&](int y, std::vector<uint8_t>& bytes) {
    const size_t first = image.index(0, y);
    for (size_t x = 0; x < width; ++x) {
      std::memcpy(&bytes[step * (x + 1)], &image.pixels[first + x], 3);
      if (!alpha.empty()) bytes[step * (x + 1) + 3] = alpha[first + x];
    }
  };
  if (top > 0) fetch(top - 1, above);
  std::vector<uint8_t> filtered(static_cast<size_t>(bottom - top) * (1 + row_bytes));
  uint8_t* out = filtered.data();
  for (int y = top; y < bottom; ++y, out += row_bytes, row.swap(above)) {
    fetch(y, row);
    *out++ = paeth_filter;
    const uint8_t *const left = row.data(), *const corner = above.data();
    for (size_t i = 0; i < row_bytes; ++i)
      out[i] = static_cast<uint8_t>(left[i + step] - paeth(left[i], corner[i + step], corner[i]));
  }
  return filtered;
}

struct PngStrip {
  std::string packed;  ///< Whole deflate blocks that end on a byte, so that strips can be joined.
  uLong checksum = 0;
  z_off_t plain_size = 0;
};

PngStrip pack_strip(std::vector<uint8_t> plain, bool is_last) {
  z_stream stream{};
  if (deflateInit2(&stream, 1, Z_DEFLATED, -MAX_WBITS, 8, Z_RLE) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, deflateEnd);
  constexpr size_t flush_bytes = 16;
  std::string packed(deflateBound(&stream, plain.size()) + flush_bytes, '\0');
  stream.next_in = plain.data();
  stream.avail_in = static_cast<uInt>(plain.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  if (deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH) < 0 || stream.avail_out == 0)
    fail("zlib could not pack a PNG");
  return {packed.substr(0, stream.total_out), adler32_z(1, plain.data(), plain.size()),
          static_cast<z_off_t>(plain.size())};
}

}  // namespace

std::string encode_png(const DisplayImage& image, std::span<const uint8_t> alpha, const Metadata& metadata) {
  const int rows = max(static_cast<int>(png_strip_bytes / 4) / image.width, 1);
  std::vector<PngStrip> strips(static_cast<size_t>((image.height + rows - 1) / rows));
  parallel_for(strips.size(), [&](size_t i) {
    const int top = static_cast<int>(i) * rows;
    strips[i] = pack_strip(filter_rows(image, alpha, top, min(top + rows, image.height)), i + 1 == strips.size());
  });
  uLong checksum = 1;
  for (const PngStrip& strip : strips) checksum = adler32_combine(checksum, strip.checksum, strip.plain_size);
  strips.front().packed.insert(0, "\x78\x01");  // zlib's header
  strips.back().packed += big_endian(checksum);

  std::string file = "\x89PNG\r\n\x1a\n";
  const char depth = 8, color_type = alpha.empty() ? 2 : 6;
  append_chunk(file, "IHDR",
               big_endian(static_cast<uLong>(image.width)) + big_endian(static_cast<uLong>(image.height)) +
                   std::string{depth, color_type, 0, 0, 0});
  // The zeros end the name, and say that the text is not packed and has no language or translated name.
  for (const auto& [name, value] : metadata)
    append_chunk(file, "iTXt", name + std::string(5, '\0') + header_text(value));
  for (const PngStrip& strip : strips) append_chunk(file, "IDAT", strip.packed);
  append_chunk(file, "IEND", "");
  return file;
}

}  // namespace sundog
