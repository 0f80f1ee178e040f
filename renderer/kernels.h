// Launches on the current device's default stream. Errors are left for cudaGetLastError().
#pragma once

#include "renderer/stages.h"

namespace sundog {

void launch_stage(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count, int multiprocessors);
void launch_trace(Query query, const RenderView& view, const Wavefront& wave, uint32_t count, int multiprocessors);
void launch_resolve(const RenderView& view, uint64_t paths, Span<Rgb> image);

/// Some kernel, for asking whether the binary holds code that this GPU can run.
const void* probe_kernel();

}  // namespace sundog
