#include "formats/scans/helper/payload.h"

#include <bzlib.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <fstream>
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
    if (layout.encoding == PayloadEncoding::Zlib) inflateInit2(&zlib_, MAX_WBITS + 32);  // or with gzip's header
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
    inflateEnd(&zlib_);
    std::fclose(file_);
  }

  void require_plausible(uint64_t bytes) const {
    if (bytes / sample_bytes(layout_.type) > unjudged_samples && bytes / most_growth > stored_)
      fail("{}: {} bytes would unpack to {}, which is more than a scan's do; if that is right, save it with gzip",
           path_.string(), stored_, bytes);
  }

  void require_whole(uint64_t bytes) const {
    if (layout_.encoding == PayloadEncoding::Gzip)
      require_whole_gzip(path_, ftello(file_), bytes + std::max<int64_t>(layout_.skipped_bytes, 0));
    if (layout_.encoding == PayloadEncoding::Bzip2) require_whole_bzip2(path_);
  }

  /// Returns how many bytes it passed, which is fewer than `count` only at the end.
  uint64_t pass(uint64_t count, const TakeBytes& take = {}) {
    uint64_t passed = 0;
    if (!take && layout_.encoding == PayloadEncoding::Raw) {
      passed = std::min(count, stored_ - std::min<uint64_t>(ftello(file_), stored_));
      fseeko(file_, static_cast<off_t>(passed), SEEK_CUR);
    }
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
      case PayloadEncoding::Zlib: return decode_zlib(bytes);
      case PayloadEncoding::ZeroRuns: break;
    }
    return decode_zero_runs(bytes);
  }

  size_t decode_text(std::span<char> bytes) {
    std::string samples;
    for (char text[128];
         samples.size() + sample_bytes(layout_.type) <= bytes.size() && std::fscanf(file_, "%127s", text) == 1;) {
      const std::string_view word(text, std::string_view(text).find_last_not_of(',') + 1);
      if (word.starts_with('#')) std::ignore = std::fscanf(file_, "%*[^\r\n]");
      if (!word.empty() && !word.starts_with('#') && !append_sample(word, layout_.type, samples))
        reject("a word in it is not a number of the header's type");
    }
    return samples.copy(bytes.data(), bytes.size());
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

  size_t decode_zlib(std::span<char> bytes) {
    zlib_.next_out = reinterpret_cast<Bytef*>(bytes.data());
    zlib_.avail_out = bytes.size();
    while (zlib_.avail_out > 0 && !is_at_end_) {
      if (zlib_.avail_in == 0) {
        zlib_.next_in = packed_.data();
        zlib_.avail_in = std::fread(packed_.data(), 1, packed_.size(), file_);
      }
      const int status = inflate(&zlib_, Z_NO_FLUSH);
      if (status == Z_BUF_ERROR) fail("{}: the data is cut short", path_.string());
      if (status != Z_OK && status != Z_STREAM_END) reject("its zlib checksum or coding is wrong");
      is_at_end_ = status == Z_STREAM_END;
    }
    return bytes.size() - zlib_.avail_out;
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
  z_stream zlib_{};
  std::array<Bytef, 1 << 16> packed_{};
  bool is_at_end_ = false;
  int zeros_ = 0;
  std::vector<char> piece_ = std::vector<char>(piece_bytes);
};

}  // namespace

uint64_t read_payload(const PayloadLayout& layout, const TakeBytes& take, uint64_t first, uint64_t count) {
  const uint64_t share = layout.bytes / layout.files.size(), end = first + std::min(count, layout.bytes - first);
  // Whoever reads the start also checks all the rest, so that a sequence does not do so in every frame.
  const bool checks_all = first == 0;
  uint64_t unused = 0;
  for (size_t index = 0; index < layout.files.size(); ++index) {
    const Path& path = layout.files[index];
    const auto within = [&](uint64_t place) {
      return std::clamp(place, index * share, (index + 1) * share) - index * share;
    };
    if (within(first) == within(end) && !checks_all) continue;
    DataFile file(layout, path);
    file.require_plausible(share);
    if (checks_all) file.require_whole(share);
    if (layout.skipped_bytes >= 0) {
      file.skip(static_cast<uint64_t>(layout.skipped_bytes));
    } else {
      const uint64_t all = DataFile(layout, path).pass(UINT64_MAX),
                     tail = share + ~static_cast<uint64_t>(layout.skipped_bytes);
      file.pass(all - std::min(all, tail));
    }
    uint64_t got = file.pass(within(first));
    got += file.pass(within(end) - within(first), take);
    if (got == within(end) && !checks_all) continue;
    if (got += file.pass(share - got); got < share)
      fail("{}: the data is cut short: it has {} of the {} bytes that the header describes", path.string(), got, share);
    if (layout.has_tail) continue;
    // An editor may have ended the file with a line break.
    bool is_blank_end = true;
    const uint64_t rest = file.pass(UINT64_MAX, [&](std::span<const char> piece) {
      is_blank_end &= piece.size() <= 2 && std::ranges::all_of(piece, is_blank);
    });
    if (!is_blank_end && layout.skipped_bytes >= 0) unused += rest;
  }
  return unused;
}

bool append_sample(std::string_view word, SampleType type, std::string& samples) {
  return with_sample_type(type, [&]<class Sample>(Sample) {
    using Limits = std::numeric_limits<Sample>;
    const std::optional<double> value = parse_number(word);
    if (!value ||
        (Limits::is_integer && !(*value == std::floor(*value) && *value >= static_cast<double>(Limits::lowest()) &&
                                 *value < static_cast<double>(Limits::max()) + 1)))
      return false;
    const auto sample = static_cast<Sample>(*value);
    samples.append(bytes_of<Sample>({&sample, 1}));
    return true;
  });
}

PayloadEncoding encoding_by_name(const Path& path) {
  return is_gzip_name(path) && std::ifstream(path).get() == 0x1f ? PayloadEncoding::Gzip : PayloadEncoding::Raw;
}

}  // namespace sundog
