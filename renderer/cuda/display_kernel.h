// Tone maps an image on the GPU, for a display or a caller.
#pragma once

#include <cuda_runtime_api.h>

#include "shaders/compose.h"

namespace sundog {

/// Writes RGBA bytes to `surface`, or to `pixels` if that is not null. Errors are left for cudaGetLastError().
void launch_display(const DisplaySource& source, cudaSurfaceObject_t surface, uint32_t* pixels, cudaStream_t stream);
void launch_compose(const ComposeJob& job, size_t pixels);

}  // namespace sundog
