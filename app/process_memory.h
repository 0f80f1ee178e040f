// How much of the host's memory this process holds.
#pragma once

#include <cstddef>

namespace sundog {

size_t resident_bytes();

/// The most since the program started.
size_t peak_resident_bytes();

}  // namespace sundog
