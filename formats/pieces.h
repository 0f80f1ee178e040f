// Reading a large file in pieces, in parallel, with the outcome of reading it from start to end.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace sundog {

/// Cuts `text` into pieces of about a megabyte, each after a line that `may_end` accepts. Lines come trimmed.
std::vector<std::string_view> text_pieces(std::string_view text, bool (*may_end)(std::string_view line));

/// Moves the contents of `from` to the end of `to`, and frees them.
template <class T>
void move_to_end(std::vector<T>& from, std::vector<T>& to) {
  to.insert(to.end(), from.begin(), from.end());
  from = std::vector<T>();
}

}  // namespace sundog
