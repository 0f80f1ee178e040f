// A finished picture with all that belongs to it, and its files.
#pragma once

#include "formats/image/image_file.h"
#include "scene/passes.h"
#include "scene/settings.h"
#include "scene/tag.h"

namespace sundog {

struct Rendering {
  Image image;               ///< Linear. Premultiplied if there is an alpha.
  std::vector<float> alpha;  ///< Empty unless the background is transparent, or is a backdrop.
  std::vector<PassImage> passes;
  RenderSettings settings;
  /// Names and values for the files' headers. Nothing in it may differ between two runs that give the same pixels.
  Metadata metadata;
  ObjectList objects;  ///< What the object IDs stand for, or null.
};

}  // namespace sundog
