// The passes' stage. It runs once an image, so it has few builds, and no checked one.
#include "renderer/cuda/entry_kernel.h"

namespace sundog {

template StageKernel compiled_kernel<KernelTable, KernelFile::Pass>(size_t);

}  // namespace sundog
