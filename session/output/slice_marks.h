// The letters and the scale bar of a scan's flat slice. They go by its metadata, which a film keeps.
#pragma once

#include "formats/image/image_file.h"
#include "scene/scene.h"
#include "session/output/canvas.h"

namespace sundog {

/// Adds nothing for any other image.
void describe_slice(const RenderSettings& settings, const Camera& camera, std::span<const Medium> media,
                    Metadata& metadata);

/// Into the `width` pixels at the left.
void draw_slice_marks(const Metadata& metadata, int width, Canvas canvas);

}  // namespace sundog
