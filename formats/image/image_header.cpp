#include "formats/image/image_header.h"

#include <libdeflate.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace sundog {
namespace {

bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

/// The bytes of the printable character that `text` starts with, or 0.
size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= ' ' && lead != 0x7f ? 1 : 0;
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!is_continuation(byte)) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  constexpr uint32_t least_code[] = {0xa0, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least_code[length - 2] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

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

}  // namespace

std::string header_text(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    line += length > 0 ? std::string(text.substr(0, length))
                       : fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return line;
}

void require_header_names(const Metadata& metadata, const std::string& place) {
  for (const auto& [name, value] : metadata) {
    if (name.empty() || name.size() > 79 || !std::ranges::all_of(name, [](char c) { return c > ' ' && c < 0x7f; }))
      fail("{}: {} cannot name metadata: use 1 to 79 ASCII characters, without spaces", place, quote(name));
  }
}

void add_png_text(std::string& file, const Metadata& metadata) {
  constexpr size_t end_of_ihdr = 33;
  std::string chunks;
  for (const auto& [name, value] : metadata) {
    // The zeros end the name, and say that the text is not packed and has no language or translated name.
    const std::string chunk = "iTXt" + name + std::string(5, '\0') + header_text(value);
    chunks += big_endian(chunk.size() - 4) + chunk + big_endian(libdeflate_crc32(0, chunk.data(), chunk.size()));
  }
  file.insert(end_of_ihdr, chunks);
}

void add_jpeg_comments(std::string& file, const Metadata& metadata) {
  std::string lines, segments;
  for (const auto& [name, value] : metadata) lines += fmt::format("{}={}\n", name, header_text(value));
  for (std::string_view rest = lines; !rest.empty();) {
    const std::string_view comment = take_characters(rest, 0xffff - 2);
    const size_t length = comment.size() + 2;
    segments += {'\xff', '\xfe', static_cast<char>(length >> 8), static_cast<char>(length)};
    segments += comment;
  }
  // JFIF wants its own segment first.
  const size_t jfif_length = static_cast<uint8_t>(file.at(4)) * size_t{256} + static_cast<uint8_t>(file.at(5));
  file.insert(4 + jfif_length, segments);
}

void add_hdr_comments(std::string& file, const Metadata& metadata) {
  constexpr size_t line_limit = 120;  // many readers take the header through a buffer of 128 bytes
  std::string lines;
  for (const auto& [name, value] : metadata) {
    const std::string entry = fmt::format("{}={}", name, header_text(value));
    for (std::string_view rest = entry; !rest.empty();) {
      const char mark = rest.size() == entry.size() ? ' ' : '+';
      lines += fmt::format("#{}{}\n", mark, take_characters(rest, line_limit));
    }
  }
  file.insert(file.find('\n') + 1, lines);
}

}  // namespace sundog
