// The checked build for the CPU.
#include "renderer/checks/checked_module.h"
#include "renderer/cpu/cpu_loops.h"

namespace sundog {

extern "C" __attribute__((visibility("default")))
const CheckedLoops sundog_checked_loops{checked_module_stamp, run_stage_range, run_test_range};

}  // namespace sundog
