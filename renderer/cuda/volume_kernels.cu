// The raymarcher's stages, and the path tracer's for rich media.
#include "renderer/cuda/entry_kernel.h"

namespace sundog {

template StageKernel compiled_kernel<KernelTable, KernelFile::Volume>(size_t);

}  // namespace sundog
