#include "formats/json_syntax.h"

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

std::string syntax_problem(const std::exception& error) {
  std::string_view text = error.what();
  text.remove_prefix(text.find(' ') + 1);
  const size_t read = text.find("; last read"), expected = text.rfind("'; expected");
  const bool expects = read != std::string::npos && expected != std::string::npos && expected > read;
  return std::string(text.substr(0, std::min<size_t>(read, 200))).append(expects ? text.substr(expected + 1, 40) : "");
}

}  // namespace sundog
