// Warns of options that change nothing, or that leave nothing to see.
#pragma once

#include "session/request.h"

namespace sundog {

/// `scene` has the request applied.
void check_volume_options(const SceneRequest& request, const Scene& scene, const Camera& camera, Warnings& warnings);
/// Warns of options for glTF files that nothing in the scene answers to.
void check_motion(const SceneRequest& request, const Scene& scene, const Camera& camera, Warnings& warnings);
void check_model_options(const SceneRequest& request, const Scene& scene, Warnings& warnings);
/// Of those that the mode makes no use of. check_volume_options() includes this.
void warn_of_idle_settings(const Overrides<RenderSettings>& given, RenderMode mode, const std::string& place,
                           Warnings& warnings);

}  // namespace sundog
