// The first line of an input is the file's name, which gives its size and type.
// Instrumented: formats/raw/raw_reader.cpp formats/volume/scan*.cpp formats/volume/automatic_look.cpp
// Instrumented: volume/voxel_set.cpp volume/sparse_grid.cpp volume/statistics.cpp
#include "tests/formats/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace sundog;
  const std::string_view bytes = fuzz_bytes(data, size);
  const size_t end = bytes.find_first_of(std::string_view("\n/\0", 3));
  if (end > 100) return -1;
  fuzz_load(fmt::format("{}.raw", bytes.substr(0, end)), bytes.substr(end + 1),
            {.raw = {.is_big_endian = size % 2 == 0}});
  return 0;
}
