// What an image says about how it was made.
#pragma once

#include "formats/image/image_file.h"
#include "scene/camera.h"
#include "scene/medium.h"
#include "scene/settings.h"

namespace sundog {

/// With the version.
std::string software_name();

/// Numbers read back exactly. Inputs lose their folders, and there is no time, host or device, so a plain, a resumed
/// and a merged render give the same file. `settings.samples` should be what the image really has.
Metadata describe_render(const RenderSettings& settings, const Camera& camera, std::span<const std::string> inputs,
                         std::span<const Medium> media = {});

/// Whether some medium glowed in a transparent image. A PNG's alpha depends on it, and as metadata it stays with a
/// picture that is finished far from its scene.
bool describes_fire(const Metadata& metadata);

}  // namespace sundog
