#include "formats/json_output.h"

#include "formats/json_syntax.h"

namespace sundog {

double json_number(float value) { return parse_number(fmt::format("{}", value)).value_or(0); }

std::string json_text(const JsonOutput& value) {
  // The library leaves DEL and the C1 controls as they are, and terminals obey those too.
  const std::string text = value.dump(2, ' ', false, JsonOutput::error_handler_t::replace);
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_c1 = text[i] == '\xc2' && static_cast<uint8_t>(text[i + 1]) < 0xa0;
    if (is_c1 || text[i] == '\x7f') {
      escaped += fmt::format("\\u{:04x}", static_cast<uint8_t>(text[is_c1 ? ++i : i]));
    } else {
      escaped += text[i];
    }
  }
  return escaped + '\n';
}

JsonOutput parse_stored_json(std::string_view text) {
  return nests_too_deeply(text) ? JsonOutput() : JsonOutput::parse(text, nullptr, false);
}

std::string as_utf8(const std::string& text) { return nlohmann::json::parse(json_text(text)).get<std::string>(); }

}  // namespace sundog
