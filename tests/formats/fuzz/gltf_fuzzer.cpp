// Instrumented: formats/gltf/*.cpp formats/json_node.cpp
// Seeds: data/gltf/*/glTF-Binary/*.glb data/gltf/*/glTF-Embedded/*.gltf data/gltf/Simple*/glTF/*.gltf
#include <cstring>

#include "tests/formats/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace sundog;
  std::string bytes(fuzz_bytes(data, size));
  // Nearly every change to a GLB's JSON would leave its lengths wrong, so mostly they are put right.
  const size_t binary = bytes.find(std::string_view("BIN\0", 4));
  if (bytes.starts_with("glTF") && binary != std::string::npos && binary >= 24 && size % 16 != 1) {
    for (const auto& [at, length] : {std::pair{size_t{8}, size}, {12, binary - 24}, {binary - 4, size - binary - 4}})
      std::memcpy(&bytes[at], &length, sizeof(uint32_t));
  }
  fuzz_load("input.glb", bytes, {.model = {.variant = "0", .seconds = 0.4}});
  return 0;
}
