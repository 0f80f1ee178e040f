// A picture behind the scene.
#pragma once

#include "scene/settings.h"

namespace sundog {

/// Scales it to cover an image of that size, and crops what is left over evenly.
Image fit_to_cover(const Image& picture, int width, int height);
/// Reads and fits the background's file, and bakes the colour view, unless that is done.
void load_display_files(RenderSettings& settings);

}  // namespace sundog
