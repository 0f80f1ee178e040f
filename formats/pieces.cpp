#include "formats/pieces.h"

#include "core/error.h"
#include "core/parallel.h"
#include "core/text.h"

namespace sundog {

std::vector<std::string_view> text_pieces(std::string_view text, bool (*may_end)(std::string_view line)) {
  constexpr size_t piece_bytes = 1 << 20;
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    std::string_view rest = text.substr(std::min(piece_bytes, text.size()));
    take_line(rest);  // only part of one
    for (bool ends = false; !ends && !rest.empty();) ends = may_end(trimmed(take_line(rest)));
    pieces.push_back(text.substr(0, text.size() - rest.size()));
    text = rest;
  }
  return pieces;
}

}  // namespace sundog
