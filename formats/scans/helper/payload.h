// The samples of a NRRD file, as a stream. Teem would hold them all at once, and tests no checksum.
#pragma once

#include "core/file.h"
#include "formats/scans/sample_type.h"

namespace sundog {

enum class PayloadEncoding : uint8_t { Raw, Text, Hex, Gzip, Bzip2, ZeroRuns };

struct PayloadLayout {
  std::vector<Path> files;
  uint64_t start = 0;  ///< After an attached header.
  uint64_t skipped_lines = 0;
  int64_t skipped_bytes = 0;  ///< After decompression. If negative, the samples begin so many less 1 before the last.
  PayloadEncoding encoding = PayloadEncoding::Raw;
  SampleType type = SampleType::Uint8;
  uint64_t bytes = 0;  ///< Each file holds an equal share.
};

/// Calls `take` with one piece after another, and returns how many bytes were left over. Throws if there are too few,
/// or if they are damaged. No message quotes them.
uint64_t read_payload(const PayloadLayout& layout, const std::function<void(std::span<const char>)>& take);

}  // namespace sundog
