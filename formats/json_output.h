#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/text.h"

namespace sundog {

using JsonOutput = nlohmann::ordered_json;

/// The shortest decimal that reads back as the same float.
inline double json_number(float value) { return parse_number(fmt::format("{}", value)).value_or(0); }

/// Names from users' files need not be UTF-8; bytes that are not become U+FFFD.
inline std::string json_text(const JsonOutput& value) {
  return value.dump(2, ' ', false, JsonOutput::error_handler_t::replace) + "\n";
}

/// `text` as JSON would give it back.
inline std::string as_utf8(const std::string& text) { return JsonOutput::parse(json_text(text)).get<std::string>(); }

}  // namespace sundog
