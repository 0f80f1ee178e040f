// The checked build for the CPU.
#include "renderer/checks/checked_build.h"
#include "renderer/cpu/cpu_loops.h"

namespace checked_build {

void run_stage(int stage, const void* view, const void* wave, std::size_t begin, std::size_t end) {
  sundog::run_stage_range(static_cast<sundog::Stage>(stage), *static_cast<const sundog::RenderView*>(view),
                          *static_cast<const sundog::Wavefront*>(wave), begin, end);
}

void run_test(const void* job, std::size_t begin, std::size_t end) {
  sundog::run_test_range(*static_cast<const sundog::TestJob*>(job), begin, end);
}

}  // namespace checked_build
