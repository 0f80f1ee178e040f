// Guided shading, for scenes without principled materials or rich media.
#include "renderer/cuda/entry_kernel.h"
#include "renderer/cuda/guided_kernel_table.h"

namespace sundog {

template StageKernel compiled_kernel<GuidedKernelTable, KernelFile::Guided>(size_t);

}  // namespace sundog
