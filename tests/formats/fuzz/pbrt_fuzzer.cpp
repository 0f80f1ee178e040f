// An input is a pbrt file, and from its first "%" on, a file called a.spd, which it may also include.
// Instrumented: formats/pbrt/*.cpp core/text.cpp
#include "tests/formats/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes = sundog::fuzz_bytes(data, size), scene = bytes.substr(0, bytes.find('%'));
  if (sundog::names_other_folder(bytes)) return -1;
  sundog::write_fuzz_companions();
  sundog::fuzz_folder().write("a.spd", bytes.substr(std::min(scene.size() + 1, size)));
  sundog::fuzz_load("input.pbrt", scene);
  return 0;
}
