// The way into the checked build: the kernels' own sources, compiled once more with SUNDOG_CHECKED and with the name
// `sundog` replaced, so that the linker keeps the two apart. Records have the same layout in both, and cross untyped.
#pragma once

#include <cstddef>
#include <cstdint>

namespace checked_build {

void run_stage(int stage, const void* view, const void* wave, std::size_t begin, std::size_t end);
void run_test(const void* job, std::size_t begin, std::size_t end);

void launch_stage(int stage, const void* view, const void* wave, std::uint32_t count, int multiprocessors);
void launch_test(const void* job, std::uint32_t count);

}  // namespace checked_build
