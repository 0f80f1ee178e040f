// How the colour of a thick, evenly lit slab follows from the albedo of the isotropic medium in it. Van de Hulst 1980,
// "Multiple Light Scattering", whose fit is good to 0.002.
#pragma once

#include "core/scalar.h"

namespace sundog {

SUNDOG_HD float slab_color(float albedo) {
  const float s = safe_sqrt(1 - albedo);
  return (1 - s) * (1 - 0.139f * s) / (1 + 1.17f * s);
}

/// The inverse, as 1 less the albedo.
SUNDOG_HD float absorbed_share(float color) {
  const float middle = madd(1.17f, color, 1.139f);
  return min(square(2 * (1 - color) / (middle + safe_sqrt(middle * middle - 4 * 0.139f * (1 - color)))), 1.0f);
}

}  // namespace sundog
