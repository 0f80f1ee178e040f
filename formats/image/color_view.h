// Views of OpenColorIO configs, which the helper bakes into a table.
#pragma once

#include "scene/settings.h"

namespace sundog {

/// Gives the settings' ColorView its table, or none without a config. The last is kept until its file changes.
void load_color_view(RenderSettings& settings);

}  // namespace sundog
