// The self-test's small renders, whose colours are known in closed form.
#pragma once

#include "renderer/checks/self_test.h"

namespace sundog {

/// One for each kind of material, and one of a whole scene. A GPU's images are also compared with the CPU's.
std::vector<SelfTest> render_tests();

}  // namespace sundog
