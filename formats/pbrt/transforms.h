// The directives that change the current transformation matrix.
#pragma once

#include <optional>

#include "core/transform.h"
#include "formats/pbrt/tokens.h"

namespace sundog::pbrt {

/// If `directive` is one of them, reads its numbers and returns the new matrix.
std::optional<Transform> read_transform(std::string_view directive, Tokens& tokens, const Transform& current);

}  // namespace sundog::pbrt
