// Instrumented: formats/image/netpbm.cpp formats/image/radiance.cpp core/text.cpp
// Seeds: cases/files/*/*.ppm cases/files/*/*.hdr
#include "formats/image/image_file.h"
#include "tests/formats/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace sundog;
  const std::string_view bytes = fuzz_bytes(data, size);
  if (!bytes.starts_with("P") && !bytes.starts_with("#?")) return -1;  // libraries decode the other formats
  try {
    read_image(fuzz_folder().write("input.pfm", bytes));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
