// What is under the pointer.
#pragma once

#include "app/viewer/assembly.h"
#include "renderer/device_scene.h"

namespace sundog {

struct Pick {
  std::string part;
  Vec3d point;
};

/// At `pixel`, from the top left of an image of the settings' size. Fog is met where it has taken away half the light.
/// The scene was made from the assembly.
std::optional<Pick> pick(const DeviceScene& scene, const Assembly& assembly, const Camera& camera,
                         const RenderSettings& settings, Vec2 pixel);

}  // namespace sundog
