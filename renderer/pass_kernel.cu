// The passes' stage. It runs once an image, so it has one build for all scenes, and no checked one.
#include "renderer/entry_kernel.h"

namespace sundog {

StageKernel pass_kernel() { return entry_kernel<survey_entry, Reads::Image, 3>; }

}  // namespace sundog
