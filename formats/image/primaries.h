// Between the RGB that a file names and the renderer's.
#pragma once

#include <array>
#include <optional>

#include "core/transform.h"
#include "scene/settings.h"

namespace sundog {

/// The CIE x and y of red, green, blue and white.
using Primaries = std::array<double, 8>;

constexpr Primaries rec709_primaries{0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329},
    rec2020_primaries{0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329},
    acescg_primaries{0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767},
    aces2065_primaries{0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767};

inline const Primaries& primaries_of(OutputSpace space) {
  return space == OutputSpace::AcesCg    ? acescg_primaries
         : space == OutputSpace::Rec2020 ? rec2020_primaries
                                         : rec709_primaries;
}

/// White stays white, by the Bradford transform. Nothing for Rec. 709 itself, or for numbers that span no colours.
std::optional<Affine> conversion_to_rec709(const Primaries& primaries);

Affine conversion_from_rec709(const Primaries& primaries);

}  // namespace sundog
