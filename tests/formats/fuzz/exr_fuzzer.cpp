// Instrumented: formats/image/exr_read.cpp formats/image/primaries.cpp formats/image/environment_file.cpp
// Seeds: cases/files/*/*.exr
#include "formats/image/environment_file.h"
#include "tests/formats/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace sundog;
  const std::string_view bytes = fuzz_bytes(data, size);
  if (!bytes.starts_with("v/1\x01")) return -1;
  try {
    Warnings warnings;
    read_environment_map(fuzz_folder().write("input.exr", bytes), warnings);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
