// Tone maps an image on the GPU, for a display or a caller.
#pragma once

#include <cuda_runtime_api.h>

#include "shaders/compose.h"
#include "shaders/denoising.h"

namespace sundog {

/// Writes RGBA bytes to `surface`, or to `pixels` if that is not null. Errors are left for cudaGetLastError().
void launch_display(const DisplaySource& source, cudaSurfaceObject_t surface, uint32_t* pixels, cudaStream_t stream);
/// For a ComposeJob or a DenoisingJob.
template <class Job>
void launch_image_job(const Job& job, size_t count);

}  // namespace sundog
