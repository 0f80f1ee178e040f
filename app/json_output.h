#pragma once

#include <nlohmann/json.hpp>

namespace sundog {

using JsonOutput = nlohmann::ordered_json;

/// Names from users' files need not be UTF-8; bytes that are not become U+FFFD.
inline std::string json_text(const JsonOutput& value) {
  return value.dump(2, ' ', false, JsonOutput::error_handler_t::replace) + "\n";
}

}  // namespace sundog
