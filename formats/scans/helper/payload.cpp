#include "formats/scans/helper/payload.h"

#include <bzlib.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <tuple>
#include <utility>

#include "core/text.h"
#include "formats/scans/helper/packed_data.h"

namespace sundog {
namespace {

constexpr size_t piece_bytes = 1 << 20;
/// bzip2 can shrink an empty mask a million times, so a small scan is not judged.
constexpr uint64_t unjudged_samples = 1 << 28, most_growth = 100'000;

/// One data file, decoded.
class DataFile {
 public:
  DataFile(const PayloadLayout& layout, const Path& path)
      : layout_(layout), path_(path), stored_(file_size(path)), file_(std::fopen(path.c_str(), "rb")) {
    if (file_ == nullptr) fail("{}: cannot read: {}", path.string(), std::generic_category().message(errno));
    fseeko(file_, static_cast<off_t>(layout.start), SEEK_SET);
    for (uint64_t lines = 0; lines < layout.skipped_lines && std::feof(file_) == 0;)
      lines += std::getc(file_) == '\n' ? 1 : 0;
    if (layout.encoding != PayloadEncoding::Gzip) return;
    lseek(fileno(file_), ftello(file_), SEEK_SET);
    gzip_ = gzdopen(dup(fileno(file_)), "rb");
  }
  DataFile(const DataFile&) = delete;
  DataFile& operator=(const DataFile&) = delete;
  ~DataFile() {
    int status = 0;
    BZ2_bzReadClose(&status, bzip2_);
    gzclose(gzip_);
    std::fclose(file_);
  }

  void require_plausible(uint64_t bytes) const {
    if (bytes / sample_bytes(layout_.type) > unjudged_samples && bytes / most_growth > stored_)
      fail("{}: {} bytes would unpack to {}, which is more than a scan's do; if that is right, save it with gzip",
           path_.string(), stored_, bytes);
  }

  void require_whole(uint64_t bytes) const {
    if (layout_.encoding == PayloadEncoding::Gzip) require_whole_gzip(path_, ftello(file_), bytes);
    if (layout_.encoding == PayloadEncoding::Bzip2) require_whole_bzip2(path_);
  }

  /// Returns how many bytes it passed, which is fewer than `count` only at the end.
  uint64_t pass(uint64_t count, const std::function<void(std::span<const char>)>& take = {}) {
    uint64_t passed = 0;
    while (passed < count) {
      const size_t got = decode(std::span(piece_).first(std::min<uint64_t>(piece_.size(), count - passed)));
      if (got == 0) break;
      require_plausible(passed += got);
      if (take) take({piece_.data(), got});
    }
    return passed;
  }

  /// The header counts these in the file, unless that is compressed.
  void skip(uint64_t bytes) {
    if (layout_.encoding >= PayloadEncoding::Gzip) {
      pass(bytes);
    } else {
      fseeko(file_, static_cast<off_t>(std::min(bytes, stored_)), SEEK_CUR);
    }
  }

 private:
  [[noreturn]] void reject(std::string_view cause) const { fail("{}: the data is damaged: {}", path_.string(), cause); }

  /// Some bytes, or none at the end.
  size_t decode(std::span<char> bytes) {
    switch (layout_.encoding) {
      case PayloadEncoding::Raw: return std::fread(bytes.data(), 1, bytes.size(), file_);
      case PayloadEncoding::Text: return decode_text(bytes);
      case PayloadEncoding::Hex: return decode_hex(bytes);
      case PayloadEncoding::Gzip: return decode_gzip(bytes);
      case PayloadEncoding::Bzip2: return decode_bzip2(bytes);
      case PayloadEncoding::ZeroRuns: break;
    }
    return decode_zero_runs(bytes);
  }

  size_t decode_text(std::span<char> bytes) {
    return with_sample_type(layout_.type, [&]<class Sample>(Sample) {
      size_t size = 0;
      for (char text[128]; size + sizeof(Sample) <= bytes.size() && std::fscanf(file_, "%127s", text) == 1;) {
        const std::string_view word(text, std::string_view(text).find_last_not_of(',') + 1);
        if (word.starts_with('#')) std::ignore = std::fscanf(file_, "%*[^\r\n]");
        if (word.empty() || word.starts_with('#')) continue;
        const std::optional<double> value = parse_number(word);
        using Limits = std::numeric_limits<Sample>;
        if (!value ||
            (Limits::is_integer && !(*value == std::floor(*value) && *value >= static_cast<double>(Limits::lowest()) &&
                                     *value < static_cast<double>(Limits::max()) + 1)))
          reject("a word in it is not a number of the header's type");
        const auto sample = static_cast<Sample>(*value);
        std::memcpy(&bytes[std::exchange(size, size + sizeof(sample))], &sample, sizeof(sample));
      }
      return size;
    });
  }

  size_t decode_hex(std::span<char> bytes) {
    size_t size = 0;
    for (char digits[3]{}; size < bytes.size() && std::fscanf(file_, " %c %c", digits, digits + 1) == 2;) {
      char* end = nullptr;
      bytes[size++] = static_cast<char>(std::strtoul(digits, &end, 16));
      if (end != digits + 2) reject("it is not hexadecimal");
    }
    return size;
  }

  size_t decode_gzip(std::span<char> bytes) {
    const int got = gzread(gzip_, bytes.data(), static_cast<unsigned>(bytes.size()));
    int status = Z_OK;
    gzerror(gzip_, &status);
    if (status == Z_BUF_ERROR) fail("{}: the data is cut short", path_.string());
    if (status != Z_OK || got < 0) reject("its gzip checksum or coding is wrong");
    if (got > 0 && gzdirect(gzip_) != 0) reject("it is not gzip");
    return static_cast<size_t>(got);
  }

  /// Parallel compressors write several streams, one after another.
  size_t decode_bzip2(std::span<char> bytes) {
    int status = BZ_OK, got = 0;
    while (got == 0 && !is_at_end_) {
      if (bzip2_ == nullptr) bzip2_ = BZ2_bzReadOpen(&status, file_, 0, 0, nullptr, 0);
      got = BZ2_bzRead(&status, bzip2_, bytes.data(), static_cast<int>(bytes.size()));
      if (status == BZ_UNEXPECTED_EOF) fail("{}: the data is cut short", path_.string());
      if (status != BZ_OK && status != BZ_STREAM_END) reject("its bzip2 checksum or coding is wrong");
      if (status == BZ_OK) continue;
      void* unused = nullptr;
      int unused_bytes = 0;
      BZ2_bzReadGetUnused(&status, bzip2_, &unused, &unused_bytes);
      BZ2_bzReadClose(&status, std::exchange(bzip2_, nullptr));
      fseeko(file_, -unused_bytes, SEEK_CUR);
      is_at_end_ = std::ungetc(std::getc(file_), file_) != 'B';
    }
    return static_cast<size_t>(got);
  }

  /// A zero is followed by the length of its run; or by another zero, and then that length in two bytes.
  size_t decode_zero_runs(std::span<char> bytes) {
    const auto next = [this] { return std::max(std::getc(file_), 0); };
    size_t size = 0;
    for (int byte = 0; size < bytes.size() && (zeros_ > 0 || (byte = std::getc(file_)) != EOF); byte = 0) {
      if (zeros_ == 0 && byte == 0) zeros_ = next();
      if (zeros_ == 0 && byte == 0) {
        zeros_ = next();
        zeros_ += next() << 8;
      }
      if (zeros_ > 0 || byte != 0) bytes[size++] = static_cast<char>(byte);
      zeros_ = std::max(zeros_ - 1, 0);
    }
    return size;
  }

  const PayloadLayout& layout_;
  Path path_;
  uint64_t stored_;
  std::FILE* file_;
  gzFile gzip_ = nullptr;
  BZFILE* bzip2_ = nullptr;
  bool is_at_end_ = false;
  int zeros_ = 0;
  std::vector<char> piece_ = std::vector<char>(piece_bytes);
};

}  // namespace

uint64_t read_payload(const PayloadLayout& layout, const std::function<void(std::span<const char>)>& take) {
  const uint64_t share = layout.bytes / layout.files.size();
  uint64_t unused = 0;
  for (const Path& path : layout.files) {
    DataFile file(layout, path);
    file.require_plausible(share);
    file.require_whole(share);
    if (layout.skipped_bytes >= 0) {
      file.skip(static_cast<uint64_t>(layout.skipped_bytes));
    } else {
      const uint64_t all = DataFile(layout, path).pass(UINT64_MAX),
                     tail = share + ~static_cast<uint64_t>(layout.skipped_bytes);
      file.pass(all - std::min(all, tail));
    }
    if (const uint64_t got = file.pass(share, take); got < share)
      fail("{}: the data is cut short: it has {} of the {} bytes that the header describes", path.string(), got, share);
    // An editor may have ended the file with a line break.
    bool is_blank_end = true;
    const uint64_t rest = file.pass(UINT64_MAX, [&](std::span<const char> piece) {
      is_blank_end &= piece.size() <= 2 && std::ranges::all_of(piece, is_blank);
    });
    if (!is_blank_end && layout.skipped_bytes >= 0) unused += rest;
  }
  return unused;
}

}  // namespace sundog
