// What keeps a small file from asking for unbounded work. docs/reference/limits.md lists these.
#pragma once

#include <cstddef>
#include <cstdint>

#include "bvh/layout.h"

namespace sundog {

constexpr uint64_t max_file_primitives = uint64_t{1} << max_tree_depth;
/// Files that each include the next several times multiply. Readings within so many repeated ones have their own limit.
constexpr size_t deep_repetition = 4, max_deeply_repeated_files = 1 << 14;
constexpr size_t max_scope_depth = 4096, max_mix_depth = 64, max_texture_chain = 64;

constexpr size_t max_channels = 4096, max_scan_frames = 1 << 20, max_series_files = 1 << 20;
constexpr uint64_t max_copies = 1 << 24;  ///< Instances of one file.

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr uint64_t max_subdivided_triangles = 1 << 14;  // a fuzzer would take honest work for a hang
#else
constexpr uint64_t max_subdivided_triangles = 1 << 26;
#endif

}  // namespace sundog
