// The samples that follow a header, as a stream. Teem would hold them all at once, and tests no checksum.
#pragma once

#include "core/file.h"
#include "formats/scans/sample_type.h"

namespace sundog {

enum class PayloadEncoding : uint8_t { Raw, Text, Hex, Gzip, Bzip2, ZeroRuns, Zlib };

struct PayloadLayout {
  std::vector<Path> files;
  uint64_t start = 0;  ///< After an attached header.
  uint64_t skipped_lines = 0;
  int64_t skipped_bytes = 0;  ///< After decompression. If negative, the samples begin so many less 1 before the last.
  PayloadEncoding encoding = PayloadEncoding::Raw;
  SampleType type = SampleType::Uint8;
  uint64_t bytes = 0;     ///< Each file holds an equal share.
  bool has_tail = false;  ///< Something else may follow them.
};

using TakeBytes = std::function<void(std::span<const char>)>;

/// Calls `take` with one piece after another of `count` bytes from `first`, and returns how many bytes it found left
/// over. Throws if there are too few, or if they are damaged. No message quotes them.
uint64_t read_payload(const PayloadLayout& layout, const TakeBytes& take, uint64_t first = 0,
                      uint64_t count = UINT64_MAX);

/// False if the word is no number of that type.
bool append_sample(std::string_view word, SampleType type, std::string& samples);

/// Gzip if the file's name and first byte say so, or else raw.
PayloadEncoding encoding_by_name(const Path& path);

}  // namespace sundog
