// The words, strings and brackets of a pbrt file.
#pragma once

#include "core/file.h"

namespace sundog::pbrt {

struct Token {
  enum class Kind : unsigned char { End, Word, String, Open, Close };

  Kind kind = Kind::End;
  std::string_view text;  ///< A string's is without the quotes, and with its escapes as written.
};

class Tokens {
 public:
  explicit Tokens(const Path& path);
  Tokens(const Tokens&) = delete;
  Tokens& operator=(const Tokens&) = delete;
  ~Tokens() = default;

  const Token& peek() const { return ahead_; }
  Token next();
  /// The file and line of the token that next() returned last.
  std::string place() const;

  double number();
  std::string string();
  /// Skips a bracket if one of this kind comes next.
  bool skip(Token::Kind bracket);

 private:
  void scan();
  [[noreturn]] void reject_token(const Token& token, std::string_view expected) const;

  std::string name_, text_;
  size_t position_ = 0, line_ = 1, ahead_line_ = 1, last_line_ = 1;
  Token ahead_;
};

}  // namespace sundog::pbrt
