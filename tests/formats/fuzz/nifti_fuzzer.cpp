// Instrumented: formats/scans/scan*.cpp formats/volume/scan_look.cpp volume/voxel_set.cpp volume/sparse_grid.cpp
// Seeds: cases/files/nifti-zero-offset/*.nii
#include "tests/formats/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace sundog;
  const std::string_view bytes = fuzz_bytes(data, size);
  fuzz_load("input.nii", bytes);
  return 0;
}
