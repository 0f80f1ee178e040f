// The self-test's small renders, whose colours are known in closed form.
#pragma once

#include "renderer/checks/self_test.h"
#include "renderer/device.h"

namespace sundog {

/// One for each kind of material, and one of a whole scene. They are run on `device`'s back end or on a checked one
/// over it. A GPU's images are also compared with the CPU's.
std::vector<SelfTest> render_tests(const Device& device);

}  // namespace sundog
