#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/text.h"

namespace sundog {

using JsonOutput = nlohmann::ordered_json;

/// The shortest decimal that reads back as the same float.
double json_number(float value);

/// Names from users' files need not be UTF-8; bytes that are not become U+FFFD.
std::string json_text(const JsonOutput& value);

/// For what sundog wrote itself. The result is no object if the text is damaged.
JsonOutput parse_stored_json(std::string_view text);
/// `text` as JSON would give it back.
std::string as_utf8(const std::string& text);

}  // namespace sundog
