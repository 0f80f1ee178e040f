#include "formats/pbrt/tokens.h"

#include "core/error.h"
#include "core/scalar.h"
#include "core/text.h"

namespace sundog::pbrt {

using Kind = Token::Kind;

Tokens::Tokens(const Path& path) : name_(path.string()), text_(read_text_file(path)) { scan(); }

void Tokens::scan() {
  const auto is_line_end = [this](size_t at) { return text_[at] == '\n' || text_[at] == '\r'; };
  for (bool in_comment = false; position_ < text_.size(); ++position_) {
    const char c = text_[position_];
    if (c == '\n' || (c == '\r' && text_[position_ + 1] != '\n')) ++line_;
    in_comment = c == '#' || (in_comment && !is_line_end(position_));
    if (!in_comment && !is_blank(c)) break;
  }
  const size_t start = position_;
  const std::string_view text = text_;
  if (start == text.size()) {
    ahead_ = {};
    return;
  }
  ahead_line_ = line_;
  if (text[start] == '[' || text[start] == ']') {
    ahead_ = {text[start] == '[' ? Kind::Open : Kind::Close, text.substr(position_++, 1)};
  } else if (text[start] == '"') {
    for (++position_; position_ < text.size() && text[position_] != '"' && !is_line_end(position_); ++position_) {
      if (text[position_] == '\\') ++position_;
    }
    if (position_ >= text.size() || text[position_] != '"') fail("{}:{}: a string has no closing quote", name_, line_);
    ahead_ = {Kind::String, text.substr(start + 1, position_++ - start - 1)};
  } else {
    const auto ends_word = [](char c) { return is_blank(c) || c == '"' || c == '[' || c == ']' || c == '#'; };
    while (position_ < text.size() && !ends_word(text[position_])) ++position_;
    ahead_ = {Kind::Word, text.substr(start, position_ - start)};
  }
}

Token Tokens::next() {
  const Token token = ahead_;
  last_line_ = ahead_line_;
  scan();
  return token;
}

std::string Tokens::place() const { return fmt::format("{}:{}", name_, last_line_); }

void Tokens::reject_token(const Token& token, std::string_view expected) const {
  if (token.kind == Kind::End) fail("{}: the file is cut short: expected {}", place(), expected);
  fail("{}: expected {}, not {}", place(), expected, quote(token.text));
}

double Tokens::number() {
  const Token token = next();
  const auto value = token.kind == Kind::Word ? parse_number(token.text) : std::nullopt;
  if (!value) reject_token(token, "a number");
  return *value;
}

std::string Tokens::string() {
  const Token token = next();
  if (token.kind != Kind::String) reject_token(token, "a quoted string");
  std::string text;
  for (size_t i = 0; i < token.text.size(); ++i) {
    // Other backslashes are kept: they are far likelier to be from a Windows path than an escape.
    if (token.text[i] == '\\' && (token.text[i + 1] == '\\' || token.text[i + 1] == '"')) ++i;
    text += token.text[i];
  }
  return text;
}

bool Tokens::skip(Kind bracket) {
  if (ahead_.kind != bracket) return false;
  next();
  return true;
}

}  // namespace sundog::pbrt
