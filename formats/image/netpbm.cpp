// stb_image reads 16-bit samples in the wrong order and past its buffer, and takes every maximum for 255.
#include <algorithm>

#include "core/text.h"
#include "formats/image/decoders.h"

namespace sundog {
namespace {

/// Passes over blanks and comments, and stops just after the digits.
std::optional<int64_t> take_pnm_number(std::string_view& text) {
  while (!text.empty() && (is_blank(text.front()) || text.front() == '#')) {
    text.front() == '#' ? static_cast<void>(take_line(text)) : text.remove_prefix(1);
  }
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return parse_integer(digits);
}

}  // namespace

Bitmap decode_pnm(std::string_view bytes, const std::string& name) {
  const bool is_text = bytes[1] < '5';
  const size_t channels = bytes[1] == '3' || bytes[1] == '6' ? 3 : 1;
  bytes.remove_prefix(2);
  const auto width = take_pnm_number(bytes), height = take_pnm_number(bytes);
  const int64_t white = take_pnm_number(bytes).value_or(0);
  if (!width || !height || white < 1 || white > 65535) fail("{}: the PNM header is malformed", name);
  require_image_size(*width, *height, name);
  const auto count = static_cast<size_t>(*width * *height);
  const size_t sample_bytes = white > 255 || is_text ? 2 : 1, needed = count * channels * sample_bytes;
  if (bytes.size() + (is_text ? 1 : 0) <= needed)
    fail("{}: the file is cut short: its pixels need {} bytes", name, needed);
  bytes.remove_prefix(bytes.starts_with("\r\n") && bytes.size() == needed + 2 ? 2 : 1);

  const auto next_sample = [&] {
    std::optional<int64_t> sample = is_text ? take_pnm_number(bytes) : 0;
    if (!sample) fail("{}: the file is cut short, or a sample is no number", name);
    for (size_t i = 0; i < sample_bytes && !is_text; ++i, bytes.remove_prefix(1))
      sample = *sample << 8 | static_cast<uint8_t>(bytes.front());
    return static_cast<uint32_t>(min(*sample, white));
  };
  Bitmap bitmap{.width = static_cast<int>(*width), .height = static_cast<int>(*height)};
  white == 255 ? bitmap.bytes.reserve(count) : bitmap.floats.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const uint32_t first = next_sample();
    const auto code = channels == 3 ? Vector3<uint32_t>{first, next_sample(), next_sample()} : splat(first);
    if (white == 255) {
      bitmap.bytes.push_back(code.x | code.y << 8 | code.z << 16 | 0xff000000);
    } else {
      bitmap.floats.push_back({code.as<float>() / static_cast<float>(white), 1});
    }
  }
  return bitmap;
}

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

}  // namespace sundog
