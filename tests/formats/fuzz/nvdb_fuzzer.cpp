// An input is a whole file, or else changes to a sample: even the smallest tree is too large to mutate blindly.
// Instrumented: formats/nanovdb/nanovdb_reader.cpp formats/volume/node_collector.cpp
// Seeds: data/volumes/*.nvdb
#include <cstring>

#include "tests/formats/fuzz/fuzz.h"

namespace sundog {
namespace {

/// Each three bytes of `changes` pick a byte among the sample's words that are not zero, and give its new value.
std::string changed_grid(std::string_view changes) {
  static const std::string sample = read_file(Path(__FILE__).parent_path() / "../volume/fixtures/half.nvdb.gz");
  static const std::vector<size_t> words = [] {
    std::vector<size_t> starts;
    for (size_t at = 0; at + 8 <= sample.size(); at += 8) {
      if (std::string_view(&sample[at], 8).find_first_not_of('\0') < 8) starts.push_back(at);
    }
    return starts;
  }();
  std::string bytes = sample;
  for (; changes.size() >= 3; changes.remove_prefix(3)) {
    uint16_t place = 0;
    std::memcpy(&place, changes.data(), sizeof(place));
    bytes[words[place / 8 % words.size()] + place % 8] = changes[2];
  }
  return bytes;
}

std::vector<size_t> readable_grids(const std::vector<GridInfo>& grids) {
  std::vector<size_t> chosen;
  for (size_t i = 0; i < grids.size(); ++i) {
    if (grids[i].is_scalar || grids[i].is_vector) chosen.push_back(i);
  }
  return chosen;
}

}  // namespace
}  // namespace sundog

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace sundog;
  const std::string_view bytes = fuzz_bytes(data, size);
  const Path path = fuzz_folder().write("input.nvdb", bytes.starts_with("Nano") ? bytes : changed_grid(bytes));
  try {
    Warnings warnings;
    read_volume(path, readable_grids, {}, warnings);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
