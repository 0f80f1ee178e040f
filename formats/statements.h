// The line syntax that OBJ and MTL share: a keyword and its arguments, with # comments and \ continuations.
#pragma once

#include <array>

#include "core/error.h"
#include "core/file.h"
#include "core/text.h"

namespace sundog {

/// Without the zeros that some exporters pad their files with.
inline std::string read_statement_text(const Path& path) {
  std::string text = read_text_file(path);
  text.resize(text.find_last_not_of('\0') + 1);
  if (text.find('\0') != std::string::npos) fail("{}: not a text file", path.string());
  return text;
}

class Statements {
 public:
  /// `text` is the file called `name`, or the part of it that follows `lines_before` lines.
  Statements(std::string name, std::string_view text, size_t lines_before = 0)
      : name_(std::move(name)), rest_(text), lines_read_(lines_before) {}
  Statements(const Statements&) = delete;
  Statements& operator=(const Statements&) = delete;
  ~Statements() = default;

  /// Moves to the next statement. False at the end of the text.
  bool next() {
    while (!rest_.empty()) {
      line_number_ = lines_read_ + 1;
      arguments = next_line();
      if (arguments.starts_with('#')) continue;
      if (arguments.ends_with('\\')) join_lines();
      // A # within a word may be part of a name, as in "Material #25".
      if (arguments.find('#') != std::string_view::npos)
        arguments = arguments.substr(0, std::min(arguments.find(" # "), arguments.find("\t# ")));
      keyword = take_word(arguments);
      arguments = trimmed(arguments);
      if (!keyword.empty()) return true;
    }
    return false;
  }

  /// The next word of a list of numbers, where a # starts a comment. Empty at the end.
  std::string_view next_word() {
    const std::string_view word = take_word(arguments);
    for (size_t i = 0; i < word.size(); ++i) {
      if (word[i] != '#' || is_windows_nonfinite(word)) continue;
      arguments = {};
      return word.substr(0, i);
    }
    return word;
  }

  /// Reads up to N numbers, at least `least`, and returns how many there were.
  template <size_t N>
  size_t numbers(std::array<double, N>& values, size_t least) {
    size_t count = 0;
    bool has_comma = false;
    for (std::string_view word; count < N && !(word = next_word()).empty();) {
      const auto value = parse_exported_number(word, has_comma);
      if (!value) fail("{}: {} is not a number", place(), quote(word));
      values[count++] = *value;
    }
    if (has_comma && first_comma.empty()) first_comma = place();
    if (count < least) fail("{}: {} needs {} number{}", place(), quote(keyword), least, least == 1 ? "" : "s");
    return count;
  }

  bool is_at_end() const { return rest_.empty(); }
  size_t line() const { return line_number_; }
  size_t lines_read() const { return lines_read_; }
  std::string place() const { return fmt::format("{}:{}", name_, line_number_); }

  std::string_view keyword, arguments;
  std::string first_comma;  ///< The place of the first number with a decimal comma.

 private:
  std::string_view next_line() {
    ++lines_read_;
    return trimmed(take_line(rest_));
  }

  /// Blank lines do not end the statement: doubled line endings put one after every line.
  void join_lines() {
    joined_ = arguments;
    while (joined_.ends_with('\\')) {
      joined_.back() = ' ';
      std::string_view line;
      while (line.empty() && !rest_.empty()) line = next_line();
      joined_ += line;
    }
    arguments = joined_;
  }

  std::string name_, joined_;
  std::string_view rest_;
  size_t lines_read_, line_number_ = 0;
};

}  // namespace sundog
