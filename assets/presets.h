// Ready-made materials and environments, as edits.
#pragma once

#include "scene/edits.h"

namespace sundog {

std::vector<Named<MaterialEdit>> material_presets();
/// Their axes are left to the caller.
std::vector<Named<EnvironmentEdit>> environment_presets();

/// A ball on a floor, with a camera, that shows off a material or the light around it.
Scene preset_sampler(const MaterialEdit& material, const EnvironmentEdit& environment, SceneEditor& editor);

}  // namespace sundog
