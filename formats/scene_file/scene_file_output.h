// Parts of a scene file, for whoever writes one. `folder` is where it will lie.
#pragma once

#include "formats/json_output.h"
#include "formats/load.h"

namespace sundog {

/// Unchanged if `folder` is empty, and absolute if that is the root.
std::string path_from(const Path& folder, const std::string& input);
JsonOutput options_json(LoadOptions load);
JsonOutput edits_json(const SceneEdits& edits, const Path& folder);
// With the defaults too, since the inputs may have other values.
JsonOutput camera_json(Camera camera);
JsonOutput settings_json(RenderSettings settings, const Path& folder);

}  // namespace sundog
