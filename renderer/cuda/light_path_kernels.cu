// The stages of paths that start at the lights.
#include "renderer/cuda/entry_kernel.h"
#include "renderer/cuda/guided_kernel_table.h"

namespace sundog {

template StageKernel compiled_kernel<GuidedKernelTable, KernelFile::LightPath>(size_t);

}  // namespace sundog
