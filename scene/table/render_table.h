// The settings that say how a scene is pictured.
#pragma once

#include "scene/camera.h"
#include "scene/settings.h"
#include "scene/table/setting.h"

namespace sundog {

SettingTable settings_of(RenderSettings& settings);
SettingTable settings_of(Camera& camera);

/// What images and checkpoints record of those settings that invalidate `least` or more.
NamedSettings recorded_settings(RenderSettings settings, Camera camera, Invalidates least);

}  // namespace sundog
