// From the RGB that a file names to the renderer's.
#pragma once

#include <array>
#include <optional>

#include "core/transform.h"

namespace sundog {

/// The CIE x and y of red, green, blue and white.
using Primaries = std::array<double, 8>;

/// White stays white, by the Bradford transform. Nothing for Rec. 709 itself, or for numbers that span no colours.
std::optional<Affine> conversion_to_rec709(const Primaries& primaries);

}  // namespace sundog
