// Instrumented: scene/import/ply*.cpp scene/triangulate.cpp
// Seeds: data/meshes/*.ply
#include "tests/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  sundog::fuzz_load("input.ply", sundog::fuzz_bytes(data, size));
  return 0;
}
