// The passes' stage. It runs once an image, so it has one build for all scenes, and no checked one.
#include "renderer/cuda/entry_kernel.h"

namespace sundog {

StageKernel pass_kernel() { return entry_kernel<pass_entry, Reads::Image, 3>; }

}  // namespace sundog
