// Puts together scenes that were made apart.
#pragma once

#include "scene/scene.h"

namespace sundog {

/// Where a part's lists start in the whole.
struct Offsets {
  uint32_t materials = 0, textures = 0, media = 0, spectra = 0;

  /// The same appearance in the whole.
  Appearance operator()(Appearance look) const;
};

/// Appends all but the objects, their instances and what there is only one of.
Offsets append_resources(Scene& whole, const Scene& part);
void append_objects(Scene& whole, const Scene& part, const Offsets& offsets);

}  // namespace sundog
