// The lines of text at the start of a file, after which its samples may follow.
#pragma once

#include <fstream>

#include "core/file.h"
#include "core/text.h"

namespace sundog {

class TextHeader {
 public:
  explicit TextHeader(const Path& path) : file_(path, std::ios::binary) {}

  /// Trimmed. Nothing at the end, or if it is too long to be text.
  std::optional<std::string> next_line() {
    if (!file_.getline(line_.data(), std::ssize(line_))) return std::nullopt;
    const std::string_view line = line_.data();
    return std::string(trimmed(line.starts_with(utf8_mark) ? line.substr(utf8_mark.size()) : line));
  }

  uint64_t position() { return static_cast<uint64_t>(file_.rdbuf()->pubseekoff(0, std::ios::cur)); }
  std::istream& stream() { return file_; }

 private:
  std::ifstream file_;
  std::vector<char> line_ = std::vector<char>(1 << 16);
};

}  // namespace sundog
