// What every reader of JSON needs beside the library's parser.
#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "core/file.h"

namespace sundog {

constexpr size_t max_json_depth = 256;

/// To be asked before parsing: each open bracket costs the parser a hundred bytes, and copying a value recurses.
bool nests_too_deeply(std::string_view text);
/// To be called before a file is read. A value costs the parser a hundred bytes, and gzip can store it in a bit.
void require_plausible_json(const Path& path);

/// The parser's complaint, without its error code and without the text that it last read.
std::string syntax_problem(const std::exception& error);

}  // namespace sundog
