// Instrumented: formats/ply/*.cpp scene/triangulate.cpp core/text.cpp
// Seeds: data/meshes/*.ply
#include "tests/formats/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes = sundog::fuzz_bytes(data, size);
  if (sundog::names_other_folder(bytes)) return -1;
  sundog::write_fuzz_companions();
  sundog::fuzz_load("input.ply", bytes);
  return 0;
}
