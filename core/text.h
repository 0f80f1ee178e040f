// Words, lines and numbers in text files. Nothing here depends on the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sundog {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

/// Includes the end-of-file mark that DOS tools append.
inline bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r') || c == '\x1a'; }

std::string_view trimmed(std::string_view text);
std::string lowercase(std::string_view text);
/// `lower` is in lower case.
bool equals_ignoring_case(std::string_view text, std::string_view lower);

/// Removes the next run of non-blank characters from `text` and returns it; empty at the end.
std::string_view take_word(std::string_view& text);
/// Removes the next line from `text` and returns it without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);
/// The line endings in `text`, of any of those kinds.
size_t count_lines(std::string_view text);

/// The whole word as a number, which may be NaN or infinite.
std::optional<double> parse_number(std::string_view word);
std::optional<std::int64_t> parse_integer(std::string_view word);

/// "1.#INF00", "-1.#IND" and the like, as Microsoft's C library printed them.
bool is_windows_nonfinite(std::string_view word);
/// Also accepts what the printf of an exporter may give: those, or a decimal comma, which sets `has_comma`.
std::optional<double> parse_exported_number(std::string_view word, bool& has_comma);
constexpr std::string_view decimal_comma_warning = "commas in numbers are read as decimal points";

/// Either alphabet, with blanks anywhere, and perhaps in several padded runs.
std::optional<std::string> decode_base64(std::string_view text);

/// Whether a byte of UTF-8 is any but the first of its character.
inline bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }
/// One line of valid UTF-8. Control characters and stray bytes become \xNN, so it can neither steer a terminal nor end
/// a header early.
std::string printable(std::string_view text);
/// `text` in quotes, shortened and printable. Messages cite a file's contents in no other way.
std::string quote(std::string_view text);
/// `text` as one word for a shell.
std::string shell_word(const std::string& text);

}  // namespace sundog
