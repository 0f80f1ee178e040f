// The directives that change the current transformation matrix.
#pragma once

#include <optional>

#include "core/transform.h"
#include "formats/pbrt/tokens.h"

namespace sundog::pbrt {

/// The matrix at the start and at the end of a motion.
struct AnimatedTransform {
  Transform start, end;
  bool edits_start = true, edits_end = true;

  bool moves() const { return !(start == end) && is_invertible(start) && is_invertible(end); }
  void set(const AnimatedTransform& other) {
    start = other.start;
    end = other.end;
  }
};

/// If `directive` is one of them, reads its numbers and applies it.
bool read_transform(std::string_view directive, Tokens& tokens, AnimatedTransform& current);

}  // namespace sundog::pbrt
