// The line syntax that OBJ and MTL share: a keyword and its arguments, with # comments and \ continuations.
#pragma once

#include <array>

#include "core/error.h"
#include "core/file.h"
#include "core/text.h"

namespace sundog {

class Statements {
 public:
  explicit Statements(const Path& path) : name_(path.string()), text_(read_text_file(path)), rest_(text_) {
    if (text_.find('\0') < text_.find_last_not_of('\0')) fail("{}: not a text file", name_);
    rest_ = rest_.substr(0, rest_.find('\0'));
  }
  Statements(const Statements&) = delete;
  Statements& operator=(const Statements&) = delete;
  ~Statements() = default;

  /// Moves to the next statement. False at the end of the file.
  bool next() {
    while (!rest_.empty()) {
      line_number_ = lines_read_ + 1;
      arguments = next_line();
      if (arguments.starts_with('#')) continue;
      if (arguments.ends_with('\\')) join_lines();
      // A # within a word may be part of a name, as in "Material #25".
      const size_t comment = std::min(arguments.find(" # "), arguments.find("\t# "));
      arguments = arguments.substr(0, comment);
      keyword = take_word(arguments);
      arguments = trimmed(arguments);
      if (!keyword.empty()) return true;
    }
    return false;
  }

  /// The next word of a list of numbers, where any # starts a comment. Empty at the end.
  std::string_view next_word() {
    const std::string_view word = take_word(arguments);
    const size_t comment = word.find('#');
    if (comment != std::string_view::npos) arguments = {};
    return word.substr(0, comment);
  }

  /// Reads up to N numbers, at least `least`, and returns how many there were.
  template <size_t N>
  size_t numbers(std::array<double, N>& values, size_t least) {
    size_t count = 0;
    for (std::string_view word; count < N && !(word = next_word()).empty();) {
      const auto value = parse_number(word);
      if (!value) fail("{}: {} is not a number", place(), quote(word));
      values[count++] = *value;
    }
    if (count < least) fail("{}: {} needs {} number{}", place(), quote(keyword), least, least == 1 ? "" : "s");
    return count;
  }

  bool is_at_end() const { return rest_.empty(); }
  std::string place() const { return fmt::format("{}:{}", name_, line_number_); }

  std::string_view keyword, arguments;

 private:
  std::string_view next_line() {
    ++lines_read_;
    return trimmed(take_line(rest_));
  }

  void join_lines() {
    joined_ = arguments;
    while (joined_.ends_with('\\')) {
      joined_.back() = ' ';
      joined_ += next_line();
    }
    arguments = joined_;
  }

  std::string name_, text_, joined_;
  std::string_view rest_;
  size_t lines_read_ = 0, line_number_ = 0;
};

}  // namespace sundog
