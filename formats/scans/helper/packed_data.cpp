#include "formats/scans/helper/packed_data.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <fstream>

#include "formats/volume/readers.h"

namespace sundog {
namespace {

std::string last_bytes(const Path& path, uint64_t count) {
  std::string bytes(std::min<uint64_t>(count, file_size(path)), '\0');
  std::ifstream(path, std::ios::binary).seekg(-std::ssize(bytes), std::ios::end).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

}  // namespace

/// ISA-L unpacks long runs ten times as fast as zlib does.
void require_whole_gzip(const Path& path, uint64_t start, uint64_t bytes) {
  constexpr uint64_t ordinary_ratio = 16;
  constexpr uint8_t gzip_mark = 0x1f;
  const std::string stated_size = last_bytes(path, 4);
  if (stated_size.size() == 4 && bit_copy<uint32_t>(stated_size.data()) == static_cast<uint32_t>(bytes) &&
      bytes < ordinary_ratio * file_size(path))
    return;
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(start));
  std::vector<uint8_t> packed(1 << 20), unpacked(1 << 18);
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  const auto has_input = [&] {
    if (state->avail_in > 0) return true;
    state->next_in = packed.data();
    state->avail_in = file.read(reinterpret_cast<char*>(packed.data()), std::ssize(packed)).gcount();
    return state->avail_in > 0;
  };
  if (!has_input() || *state->next_in != gzip_mark) return;  // the reader says what that means
  uint64_t total = 0;
  for (; has_input() && *state->next_in == gzip_mark; isal_inflate_reset(state.get())) {
    for (state->crc_flag = ISAL_GZIP; state->block_state != ISAL_BLOCK_FINISH;) {
      const bool is_at_end = !has_input();
      state->next_out = unpacked.data();
      state->avail_out = unpacked.size();
      if (isal_inflate(state.get()) < 0)
        fail("{}: the data is damaged: its gzip checksum or coding is wrong", path.string());
      if (is_at_end && state->avail_out > 0 && state->block_state != ISAL_BLOCK_FINISH)
        fail("{}: the data is cut short", path.string());
      total += unpacked.size() - state->avail_out;
    }
  }
  if (total < bytes)
    fail("{}: the data is cut short: it has {} of the {} bytes that the header describes", path.string(), total, bytes);
}

/// Blocks and the end of a stream each begin with a mark of 48 bits, at any bit.
void require_whole_bzip2(const Path& path) {
  constexpr uint64_t block_mark = 0x314159265359, end_mark = 0x177245385090, largest_block = 1 << 20;
  bool is_in_block = false;
  uint64_t recent = 0;
  for (const char byte : last_bytes(path, largest_block)) {
    recent = recent << 8 | static_cast<uint8_t>(byte);
    for (int shift = 0; shift < 8; ++shift) {
      const uint64_t bits = recent << (16 - shift) >> 16;
      is_in_block = bits == block_mark || (is_in_block && bits != end_mark);
    }
  }
  if (is_in_block) fail("{}: the data is cut short", path.string());
}

}  // namespace sundog
