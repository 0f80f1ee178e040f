#include "formats/json_output.h"

namespace sundog {

double json_number(float value) { return parse_number(fmt::format("{}", value)).value_or(0); }

std::string json_text(const JsonOutput& value) {
  return value.dump(2, ' ', false, JsonOutput::error_handler_t::replace) + "\n";
}

std::string as_utf8(const std::string& text) { return nlohmann::json::parse(json_text(text)).get<std::string>(); }

}  // namespace sundog
