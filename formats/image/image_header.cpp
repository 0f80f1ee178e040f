#include "formats/image/image_header.h"

#include <libdeflate.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace sundog {
namespace {

/// Removes up to `limit` bytes of whole characters from `text` and returns them.
std::string_view take_characters(std::string_view& text, size_t limit) {
  size_t count = std::min(limit, text.size());
  while (count < text.size() && is_continuation(text[count])) --count;
  const std::string_view taken = text.substr(0, count);
  text.remove_prefix(count);
  return taken;
}

std::string big_endian(size_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

constexpr size_t end_of_ihdr = 33;

/// JFIF wants its own segment first.
void insert_jpeg_segments(std::string& file, std::string_view segments) {
  file.insert(4 + static_cast<uint8_t>(file.at(4)) * size_t{256} + static_cast<uint8_t>(file.at(5)), segments);
}

std::string png_chunk(const std::string& chunk) {
  return big_endian(chunk.size() - 4) + chunk + big_endian(libdeflate_crc32(0, chunk.data(), chunk.size()));
}

}  // namespace

void require_header_names(const Metadata& metadata, const std::string& place) {
  for (const auto& [name, value] : metadata) {
    if (name.empty() || name.size() > 79 || !std::ranges::all_of(name, [](char c) { return c > ' ' && c < 0x7f; }))
      fail("{}: {} cannot name metadata: use 1 to 79 ASCII characters, without spaces", place, quote(name));
  }
}

void add_png_text(std::string& file, const Metadata& metadata) {
  std::string chunks;
  for (const auto& [name, value] : metadata) {
    // The zeros end the name, and say that the text is not packed and has no language or translated name.
    chunks += png_chunk("iTXt" + name + std::string(5, '\0') + printable(value));
  }
  file.insert(end_of_ihdr, chunks);
}

void add_jpeg_comments(std::string& file, const Metadata& metadata) {
  std::string lines, segments;
  for (const auto& [name, value] : metadata) lines += fmt::format("{}={}\n", name, printable(value));
  for (std::string_view rest = lines; !rest.empty();) {
    const std::string_view comment = take_characters(rest, 0xffff - 2);
    const size_t length = comment.size() + 2;
    segments += {'\xff', '\xfe', static_cast<char>(length >> 8), static_cast<char>(length)};
    segments += comment;
  }
  insert_jpeg_segments(file, segments);
}

void mark_png_as_srgb(std::string& file) { file.insert(end_of_ihdr, png_chunk({"sRGB\0", 5})); }

void mark_jpeg_as_srgb(std::string& file) {
  using namespace std::string_view_literals;
  // Exif's first directory only points to its second, whose one entry is ColorSpace = 1.
  insert_jpeg_segments(file,
                       "\xff\xe1\0\x34"
                       "Exif\0\0MM\0\x2a\0\0\0\x08"
                       "\0\1\x87\x69\0\4\0\0\0\1\0\0\0\x1a\0\0\0\0"
                       "\0\1\xa0\x01\0\3\0\0\0\1\0\1\0\0\0\0\0\0"sv);
}

void add_hdr_comments(std::string& file, const Metadata& metadata) {
  constexpr size_t line_limit = 120;  // many readers take the header through a buffer of 128 bytes
  std::string lines;
  for (const auto& [name, value] : metadata) {
    const std::string entry = fmt::format("{}={}", name, printable(value));
    for (std::string_view rest = entry; !rest.empty();) {
      const char mark = rest.size() == entry.size() ? ' ' : '+';
      lines += fmt::format("#{}{}\n", mark, take_characters(rest, line_limit));
    }
  }
  file.insert(file.find('\n') + 1, lines);
}

}  // namespace sundog
