#include "core/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <limits>

namespace sundog {
namespace {

template <class T>
std::optional<T> parse(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc{} || end != word.end()) return std::nullopt;
  return value;
}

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

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

bool equals_ignoring_case(std::string_view text, std::string_view lower) {
  return text == lower || (text.size() == lower.size() && lowercase(text) == lower);
}

std::string_view take_word(std::string_view& text) {
  const char *begin = text.begin(), *last = text.end();
  while (begin != last && is_blank(*begin)) ++begin;
  const char* end = begin;
  while (end != last && (*end > ' ' || !is_blank(*end))) ++end;
  text = {end, last};
  return {begin, end};
}

std::string_view take_line(std::string_view& text) {
  // A search for one character is fast. The window keeps it short in a file that has only the other.
  constexpr size_t window = 256;
  size_t size = 0;
  for (size_t passed = window; passed == window; size += passed) {
    const std::string_view part = text.substr(size, window), unfed = part.substr(0, part.find('\n'));
    passed = std::min(unfed.find('\r'), unfed.size());
  }
  const std::string_view line = text.substr(0, size);
  text.remove_prefix(size);
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  return line;
}

size_t count_lines(std::string_view text) {
  size_t count = 0;
  for (size_t i = 0; i < text.size(); ++i)
    count += text[i] == '\r' || (text[i] == '\n' && (i == 0 || text[i - 1] != '\r')) ? 1 : 0;
  return count;
}

std::optional<double> parse_number(std::string_view word) { return parse<double>(word); }
std::optional<std::int64_t> parse_integer(std::string_view word) { return parse<std::int64_t>(word); }

bool is_windows_nonfinite(std::string_view word) {
  if (word.starts_with('-')) word.remove_prefix(1);
  return word.starts_with("1.#IN") || word.starts_with("1.#QNAN") || word.starts_with("1.#SNAN");
}

std::optional<double> parse_exported_number(std::string_view word, bool& has_comma) {
  if (const auto value = parse_number(word)) return value;
  if (is_windows_nonfinite(word)) return std::numeric_limits<double>::quiet_NaN();
  std::string with_point(word);
  std::ranges::replace(with_point, ',', '.');
  const auto value = parse_number(with_point);
  has_comma = has_comma || value.has_value();
  return value;
}

std::optional<std::string> decode_base64(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<int8_t, 256> values{};
  values.fill(-1);
  for (size_t i = 0; i < digits.size(); ++i) values[static_cast<uint8_t>(digits[i])] = static_cast<int8_t>(i);
  values['-'] = 62;
  values['_'] = 63;
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3 + 2);
  uint32_t held = 0, bits = 0;
  for (const char c : text) {
    if (c == '=') bits = 0;
    if (c == '=' || is_blank(c)) continue;
    if (values[static_cast<uint8_t>(c)] < 0) return std::nullopt;
    held = held << 6 | static_cast<uint8_t>(values[static_cast<uint8_t>(c)]);
    bits += 6;
    if (bits >= 8) bytes.push_back(static_cast<char>(held >> (bits -= 8)));
  }
  return bytes;
}

std::string printable(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    line += length > 0 ? std::string(text.substr(0, length))
                       : fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return line;
}

std::string quote(std::string_view text) {
  size_t shown = std::min<size_t>(text.size(), 80);
  while (shown > 76 && shown < text.size() && is_continuation(text[shown])) --shown;
  return fmt::format("\"{}{}\"", printable(text.substr(0, shown)), shown < text.size() ? "..." : "");
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=.,:/%").find(static_cast<char>(c)) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + "'";
}

}  // namespace sundog
