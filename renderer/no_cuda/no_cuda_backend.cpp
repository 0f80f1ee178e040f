// Stands in for the CUDA back end in builds with SUNDOG_CUDA off, such as the sanitizer build.
#include "renderer/backend.h"
#include "renderer/device.h"

namespace sundog {

int gpu_count() { return 0; }

std::unique_ptr<Backend> make_cuda_backend(int /*index*/) { throw NoGpu("this build of sundog has no CUDA back end"); }

}  // namespace sundog
