// An input is a whole file, or else three bytes of layout and then a payload. The helper's crashes are errors to its
// parent, so the decoders also run here, where the sanitizer sees them.
// Instrumented: formats/scans/scan*.cpp formats/scans/helper/payload.cpp formats/volume/scan_look.cpp
// Instrumented: volume/voxel_set.cpp volume/sparse_grid.cpp
// Seeds: cases/inputs/*.nrrd
#include "formats/scans/helper/payload.h"
#include "tests/formats/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace sundog;
  const std::string_view bytes = fuzz_bytes(data, size);
  if (size < 3 || names_other_folder(bytes)) return -1;
  if (bytes.starts_with("NRRD")) {
    write_fuzz_companions();
    fuzz_load(bytes.find("data file") == std::string::npos ? "input.nrrd" : "input.nhdr", bytes);
    return 0;
  }
  const auto type = static_cast<SampleType>(data[1] % std::size(sample_type_names));
  const PayloadLayout layout{.files = {fuzz_folder().write("payload", bytes.substr(3))},
                             .skipped_lines = data[0] / 128U,
                             .skipped_bytes = data[1] / 64 - 2,
                             .encoding = static_cast<PayloadEncoding>(data[0] % 6),
                             .type = type,
                             .bytes = sample_bytes(type) * data[2]};
  uint64_t taken = 0;
  try {
    read_payload(layout, [&](std::span<const char> piece) { taken += piece.size(); });
  } catch (const Error&) {
    return 0;
  }
  if (taken != layout.bytes) std::abort();
  return 0;
}
