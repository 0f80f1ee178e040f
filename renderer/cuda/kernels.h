// The kernels, which launch on the current device's default stream unless given another. Errors are left for
// cudaGetLastError().
#pragma once

#include "renderer/checks/test_jobs.h"
#include "renderer/stages.h"

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's

namespace sundog {

/// Takes the view, the wavefront and a count, in blocks of stage_block_size threads with one thread for each entry.
using StageKernel = void (*)(RenderView, Wavefront, uint32_t);
constexpr uint32_t stage_block_size = max_block_size;

/// Kernels are spread over several files, which compile side by side, and which the driver loads only when needed.
enum class KernelFile : uint8_t {
  Path,
  Volume,
  Principled,
  Effects,
  Pass,
  Guided,
  GuidedPrincipled,
  LightPath,
  Learning
};

/// The kernel in that row of a table. Each .cu file instantiates this for itself.
template <class Table, KernelFile File>
StageKernel compiled_kernel(size_t row);

void launch_trace(Query query, const RenderView& view, const Wavefront& wave, uint32_t count, int multiprocessors,
                  CUstream_st* stream = nullptr);
void launch_flights(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count, int multiprocessors,
                    CUstream_st* stream = nullptr);
void launch_grouping(const RenderView& view, const Wavefront& wave, uint32_t count);
void launch_test(const TestJob& job, uint32_t count);
void launch_resolve(const RenderView& view, uint64_t paths, Span<Rgb> image);

/// Some kernel, for asking whether the binary holds code that this GPU can run.
const void* probe_kernel();

inline uint32_t blocks_for(size_t count) {
  return static_cast<uint32_t>((count + stage_block_size - 1) / stage_block_size);
}

}  // namespace sundog
