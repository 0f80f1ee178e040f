#include "formats/ply/ply_stream.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/parallel.h"
#include "core/text.h"
#include "formats/pieces.h"

namespace sundog {

template <class T>
double PlyStream::read_binary() {
  if (rest_.size() < sizeof(T)) reject("the file is cut short");
  std::array<char, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), rest_.begin(), sizeof(T));
  rest_.remove_prefix(sizeof(T));
  if (format_ == PlyFormat::BigEndian) std::ranges::reverse(bytes);
  return static_cast<double>(std::bit_cast<T>(bytes));
}

double PlyStream::read(PlyType type) {
  if (format_ == PlyFormat::Text) {
    const std::string_view word = take_word(rest_);
    bool has_comma = false;
    const auto value = parse_exported_number(word, has_comma);
    if (!value) reject(word.empty() ? "the file is cut short" : quote(word) + " is not a number");
    if (has_comma && first_comma_ == nullptr) first_comma_ = word.begin();
    return *value;
  }
  switch (type) {
    case PlyType::Int8: return read_binary<int8_t>();
    case PlyType::Uint8: return read_binary<uint8_t>();
    case PlyType::Int16: return read_binary<int16_t>();
    case PlyType::Uint16: return read_binary<uint16_t>();
    case PlyType::Int32: return read_binary<int32_t>();
    case PlyType::Uint32: return read_binary<uint32_t>();
    case PlyType::Int64: return read_binary<int64_t>();
    case PlyType::Uint64: return read_binary<uint64_t>();
    case PlyType::Float: return read_binary<float>();
    case PlyType::Double: break;
  }
  return read_binary<double>();
}

size_t PlyStream::list_length(const PlyProperty& property) {
  const double count = read(property.count_type);
  const size_t least = format_ == PlyFormat::Text ? 2 : size_of(property.type);
  if (!(count >= 0 && count * static_cast<double>(least) <= static_cast<double>(rest_.size())))
    reject(fmt::format("the file is cut short, or a list's length of {} is wrong", count));
  return static_cast<size_t>(count);
}

void PlyStream::read_list(const PlyProperty& property, std::vector<double>& values) {
  values.resize(list_length(property));
  for (double& value : values) value = read(property.type);
}

/// Exact for binary data. For text it is a guess: that each row has a line.
void PlyStream::skip_block(const PlyElement& element) {
  for (uint64_t row = 0; row < block_rows && !rest_.empty(); ++row) {
    if (format_ == PlyFormat::Text) {
      rest_ = {std::ranges::find_if_not(rest_, is_blank), rest_.end()};
      take_line(rest_);
      continue;
    }
    for (const PlyProperty& property : element.properties) {
      const size_t bytes = (property.is_list ? list_length(property) : 1) * size_of(property.type);
      rest_.remove_prefix(std::min(bytes, rest_.size()));
    }
  }
}

/// False, with the position unchanged, unless every block is sound and ends where the next was taken to start.
bool PlyStream::read_in_parallel(const PlyElement& element, const std::function<void(PlyStream&, size_t)>& read_block) {
  std::vector<PlyStream> starts(blocks_of(element), *this), ends = starts;
  try {
    for (size_t i = 1; i < starts.size(); ++i) (starts[i] = starts[i - 1]).skip_block(element);
    parallel_with_first_error(starts.size(), [&](size_t i) {
      PlyStream stream = starts[i];
      read_block(stream, i);
      ends[i] = stream;
    });
  } catch (const Error&) {
    return false;
  }
  for (size_t i = 1; i < starts.size(); ++i) {
    const char *end = ends[i - 1].rest_.begin(), *start = starts[i].rest_.begin();
    if (end > start || !trimmed({end, start}).empty()) return false;
  }
  for (const PlyStream& end : ends) first_comma_ = first_comma_ != nullptr ? first_comma_ : end.first_comma_;
  rest_ = ends.back().rest_;
  return true;
}

void PlyStream::read_blocks(const PlyElement& element, const BlockReader& read_block) {
  const auto read_one = [&](PlyStream& stream, size_t block) {
    read_block(stream, block, block * block_rows, std::min(element.count, (block + 1) * block_rows));
  };
  if (blocks_of(element) > 1 && read_in_parallel(element, read_one)) return;
  for (size_t block = 0; block < blocks_of(element); ++block) read_one(*this, block);
}

void PlyStream::add_warnings(Warnings& warnings) const {
  if (first_comma_ != nullptr) warnings.add(place(first_comma_), "{}", decimal_comma_warning);
  if (trimmed(rest_).find_first_not_of('\0') == std::string_view::npos) return;
  warnings.add(place(rest_.begin()), "ignored {} bytes beyond what the header declares", rest_.size());
}

std::string PlyStream::place(const char* at) const {
  const std::string_view read(whole_.begin(), at);
  if (format_ != PlyFormat::Text) return fmt::format("{}: byte {}", name_, read.size());
  return fmt::format("{}:{}", name_, count_lines(read) + 1);
}

void PlyStream::reject(std::string_view problem) const { fail("{}: {}", place(rest_.begin()), problem); }

}  // namespace sundog
