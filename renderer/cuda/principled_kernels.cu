// Shading for scenes with principled materials. Their registers and code would slow all others.
#include "renderer/cuda/entry_kernel.h"

namespace sundog {

template StageKernel compiled_kernel<KernelTable, KernelFile::Principled>(size_t);

}  // namespace sundog
