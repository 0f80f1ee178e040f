// Which lights paths can start from.
#pragma once

#include "renderer/device_scene.h"
#include "shaders/path.h"

namespace sundog {

/// Whether it has glass or metal.
bool may_focus_light(const FlatScene& scene);

/// Not in use if such paths might disagree with those from the camera, or if there is no light for them. `records` are
/// the first vertices of some training paths: distant lights shine at the glossy surfaces among them, or
/// else at all of them.
LightPathView make_light_path_view(const FlatScene& scene, const RenderView& view,
                                   std::span<const VertexRecord> records, Memory& memory);

}  // namespace sundog
