// Guided shading, for scenes with principled materials or rich media.
#include "renderer/cuda/entry_kernel.h"
#include "renderer/cuda/guided_kernel_table.h"

namespace sundog {

template StageKernel compiled_kernel<GuidedKernelTable, KernelFile::GuidedPrincipled>(size_t);

}  // namespace sundog
