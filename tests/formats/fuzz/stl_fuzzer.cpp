// Instrumented: formats/stl/stl.cpp scene/triangulate.cpp core/text.cpp
#include "tests/formats/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  sundog::fuzz_load("input.stl", sundog::fuzz_bytes(data, size));
  return 0;
}
