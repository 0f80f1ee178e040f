// The viewer, driven by a soak.
#pragma once

#include "app/soak/soak.h"

namespace sundog {

std::unique_ptr<SoakScreen> make_soak_window(const SoakOptions& options);

}  // namespace sundog
