// The stages that train the guide.
#include "renderer/cuda/entry_kernel.h"
#include "renderer/cuda/guided_kernel_table.h"

namespace sundog {

template StageKernel compiled_kernel<GuidedKernelTable, KernelFile::Learning>(size_t);

}  // namespace sundog
