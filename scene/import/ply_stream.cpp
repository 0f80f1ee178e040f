#include "scene/import/ply_stream.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/names.h"
#include "core/text.h"

namespace sundog {
namespace {

using enum PlyType;

constexpr Named<PlyType> types[] = {{"char", Int8},     {"int8", Int8},     {"uchar", Uint8},   {"uint8", Uint8},
                                    {"short", Int16},   {"int16", Int16},   {"ushort", Uint16}, {"uint16", Uint16},
                                    {"int", Int32},     {"int32", Int32},   {"uint", Uint32},   {"uint32", Uint32},
                                    {"int64", Int64},   {"uint64", Uint64}, {"float", Float},   {"float32", Float},
                                    {"double", Double}, {"float64", Double}};

size_t size_of(PlyType type) {
  constexpr size_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return sizes[static_cast<size_t>(type)];
}

}  // namespace

PlyStream::PlyStream(std::string_view bytes, std::string name, Warnings& warnings)
    : whole_(bytes), rest_(bytes), name_(std::move(name)) {
  if (lowercase(take_word(rest_)) != "ply") fail("{}: not a PLY file: it does not start with \"ply\"", name_);
  const bool lines_end_in_cr = rest_.starts_with('\r') && !rest_.starts_with("\r\n");
  for (std::string_view keyword; keyword != "end_header";) {
    if (rest_.empty()) reject("the file is cut short: the header has no end_header");
    const std::string_view before = rest_;
    std::string_view line = take_line(rest_);
    const std::string_view after = lines_end_in_cr ? before.substr(std::min(line.size() + 1, before.size())) : rest_;
    rest_ = before;  // so that messages name this line
    keyword = take_word(line);
    read_header_line(keyword, line, warnings);
    rest_ = after;
  }
  in_header_ = false;
  check_counts();
}

void PlyStream::read_header_line(std::string_view keyword, std::string_view line, Warnings& warnings) {
  if (keyword == "format") {
    constexpr Named<Format> formats[] = {{"ascii", Format::Text},
                                         {"binary_little_endian", Format::LittleEndian},
                                         {"binary_big_endian", Format::BigEndian}};
    const auto format = find_named(formats, take_word(line));
    if (!format) reject("the format must be one of " + list_names(formats));
    format_ = *format;
  } else if (keyword == "element") {
    const std::string_view name = take_word(line);
    const auto count = parse_integer(take_word(line));
    if (!count || *count < 0) reject("an element needs a name and a count");
    elements_.push_back({std::string(name), static_cast<uint64_t>(*count), {}});
  } else if (keyword == "property") {
    if (elements_.empty()) reject("a property comes before any element");
    PlyProperty& property = elements_.back().properties.emplace_back();
    std::string_view word = take_word(line);
    property.is_list = word == "list";
    if (property.is_list) {
      property.count_type = parse_type(take_word(line));
      word = take_word(line);
    }
    property.type = parse_type(word);
    property.name = lowercase(take_word(line));
  } else if (keyword == "comment") {
    if (lowercase(take_word(line)) != "texturefile") return;
    if (!texture_.empty()) warnings.add(place(), "only the first texture is used");
    if (texture_.empty()) texture_ = trimmed(line);
  }  // old exporters write comments without the keyword
}

PlyType PlyStream::parse_type(std::string_view word) const {
  const auto type = find_named(types, word);
  if (!type) reject("unknown property type " + quote(word));
  return *type;
}

void PlyStream::check_counts() const {
  uint64_t room = rest_.size() + 1;  // the last number of a text file needs no blank after it
  for (const auto& [name, count, properties] : elements_) {
    uint64_t least = 0;
    for (const PlyProperty& property : properties) {
      least += format_ == Format::Text ? 2 : size_of(property.is_list ? property.count_type : property.type);
    }
    if (count > 0 && (least == 0 || count > room / least)) {
      fail("{}: the file is cut short, or its header is wrong: {} bytes cannot hold {} of element {}", name_,
           rest_.size(), count, quote(name));
    }
    room -= count * least;
  }
}

template <class T>
double PlyStream::read_binary() {
  if (rest_.size() < sizeof(T)) reject("the file is cut short");
  std::array<char, sizeof(T)> bytes{};
  rest_.remove_prefix(rest_.copy(bytes.data(), sizeof(T)));
  if (format_ == Format::BigEndian) std::ranges::reverse(bytes);
  return static_cast<double>(std::bit_cast<T>(bytes));
}

double PlyStream::read(PlyType type) {
  if (format_ == Format::Text) {
    const std::string_view word = take_word(rest_);
    const auto value = parse_number(word);
    if (!value) reject(word.empty() ? "the file is cut short" : quote(word) + " is not a number");
    return *value;
  }
  switch (type) {
    case Int8: return read_binary<int8_t>();
    case Uint8: return read_binary<uint8_t>();
    case Int16: return read_binary<int16_t>();
    case Uint16: return read_binary<uint16_t>();
    case Int32: return read_binary<int32_t>();
    case Uint32: return read_binary<uint32_t>();
    case Int64: return read_binary<int64_t>();
    case Uint64: return read_binary<uint64_t>();
    case Float: return read_binary<float>();
    case Double: break;
  }
  return read_binary<double>();
}

void PlyStream::read_list(const PlyProperty& property, std::vector<double>& values) {
  const double count = read(property.count_type);
  if (!(count >= 0 && count <= static_cast<double>(rest_.size()))) {
    reject(fmt::format("the file is cut short, or a list's length of {} is wrong", count));
  }
  values.resize(static_cast<size_t>(count));
  for (double& value : values) value = read(property.type);
}

void PlyStream::warn_of_leftovers(Warnings& warnings) const {
  if (trimmed(rest_).find_first_not_of('\0') == std::string_view::npos) return;
  warnings.add(place(), "ignored {} bytes beyond what the header declares", rest_.size());
}

std::string PlyStream::place() const {
  const std::string_view read = whole_.substr(0, whole_.size() - rest_.size());
  if (!in_header_ && format_ != Format::Text) return fmt::format("{}: byte {}", name_, read.size());
  return fmt::format("{}:{}", name_, count_lines(read) + 1);
}

void PlyStream::reject(std::string_view problem) const { fail("{}: {}", place(), problem); }

}  // namespace sundog
