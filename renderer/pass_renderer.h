// Renders what an image holds beside its light: albedo, normals, depth, position and IDs.
#pragma once

#include "renderer/backend.h"

namespace sundog {

/// Fills those of the planes that are not empty. They depend on neither the samples nor the noise. It waits
/// for them, unless they go to a side queue.
void render_passes(Backend& backend, RenderView view, const PassPlanes& planes, SideQueue* side = nullptr);

}  // namespace sundog
