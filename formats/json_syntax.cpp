#include "formats/json_syntax.h"

#include <algorithm>

namespace sundog {

bool nests_too_deeply(std::string_view text) {
  size_t depth = 0;
  bool is_in_string = false;
  for (size_t i = 0; i < text.size() && depth <= max_json_depth; ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) continue;
    if (c == '[' || c == '{') ++depth;
    if ((c == ']' || c == '}') && depth > 0) --depth;
  }
  return depth > max_json_depth;
}

void require_plausible_json(const Path& path) {
  constexpr uint64_t unjudged_bytes = 32 << 20, most_growth = 64, unjudged_values = 1 << 20, most_values_per_byte = 2;
  if (!is_gzip_name(path)) return;
  InputFile file(path);
  std::string piece(1 << 20, '\0');
  for (uint64_t bytes = 0, values = 0; !piece.empty();) {
    piece.resize(file.read(piece));
    if (bytes == 0 && piece.starts_with("glTF")) return;  // most of a binary file is no JSON
    bytes += piece.size();
    values += static_cast<uint64_t>(std::ranges::count(piece, ','));
    const uint64_t stored = file.stored_position();
    if (bytes > unjudged_bytes + most_growth * stored || values > unjudged_values + most_values_per_byte * stored)
      fail("{}: inflates by more than a model's JSON does; if that is right, unpack it with gunzip", path.string());
  }
}

std::string syntax_problem(const std::exception& error) {
  std::string_view text = error.what();
  text.remove_prefix(text.find(' ') + 1);
  const size_t read = text.find("; last read"), expected = text.rfind("'; expected");
  const bool expects = read != std::string::npos && expected != std::string::npos && expected > read;
  return std::string(text.substr(0, std::min<size_t>(read, 200))).append(expects ? text.substr(expected + 1, 40) : "");
}

}  // namespace sundog
