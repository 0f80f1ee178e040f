#include "formats/ply/ply_header.h"

#include "core/error.h"
#include "core/names.h"
#include "core/text.h"
#include "formats/limits.h"

namespace sundog {
namespace {

class PlyHeaderReader {
 public:
  explicit PlyHeaderReader(const std::string& name) : name_(name) {}

  PlyHeader read(std::string_view start) {
    std::string_view rest = start;
    if (lowercase(take_word(rest)) != "ply") fail("{}: not a PLY file: it does not start with \"ply\"", name_);
    // Then a line feed after the last one is the first byte of the data.
    const bool lines_end_in_cr = rest.starts_with('\r') && !rest.starts_with("\r\n");
    for (std::string keyword; keyword != "end_header";) {
      before_ = start.substr(0, start.size() - rest.size());
      if (rest.empty()) reject("the file is cut short: the header has no end_header");
      std::string_view line = take_line(rest);
      if (lines_end_in_cr) rest = start.substr(std::min(before_.size() + line.size() + 1, start.size()));
      keyword = lowercase(take_word(line));
      read_line(keyword, line);
    }
    header_.bytes = start.size() - rest.size();
    return std::move(header_);
  }

 private:
  [[noreturn]] void reject(std::string_view problem) const {
    fail("{}:{}: {}", name_, count_lines(before_) + 1, problem);
  }

  void read_line(std::string_view keyword, std::string_view line) {
    if (keyword == "format") {
      constexpr Named<PlyFormat> formats[] = {{"ascii", PlyFormat::Text},
                                              {"binary_little_endian", PlyFormat::LittleEndian},
                                              {"binary_big_endian", PlyFormat::BigEndian}};
      const auto format = find_named(formats, lowercase(take_word(line)));
      if (!format) reject("the format must be one of " + list_names(formats));
      header_.format = *format;
    } else if (keyword == "element") {
      const std::string_view name = take_word(line);
      const auto count = parse_integer(take_word(line));
      if (!count || *count < 0) reject("an element needs a name and a count");
      header_.elements.push_back({lowercase(name), static_cast<uint64_t>(*count), {}});
    } else if (keyword == "property") {
      if (header_.elements.empty()) reject("a property comes before any element");
      PlyProperty& property = header_.elements.back().properties.emplace_back();
      std::string_view word = take_word(line);
      property.is_list = equals_ignoring_case(word, "list");
      if (property.is_list) {
        property.count_type = parse_type(take_word(line));
        word = take_word(line);
      }
      property.type = parse_type(word);
      property.name = lowercase(take_word(line));
    } else if (keyword == "comment" && equals_ignoring_case(take_word(line), "texturefile")) {
      header_.textures.emplace_back(trimmed(line));
    }  // old exporters write comments without the keyword
  }

  PlyType parse_type(std::string_view word) const {
    using enum PlyType;
    constexpr Named<PlyType> types[] = {{"char", Int8},     {"int8", Int8},     {"uchar", Uint8},   {"uint8", Uint8},
                                        {"short", Int16},   {"int16", Int16},   {"ushort", Uint16}, {"uint16", Uint16},
                                        {"int", Int32},     {"int32", Int32},   {"uint", Uint32},   {"uint32", Uint32},
                                        {"int64", Int64},   {"uint64", Uint64}, {"float", Float},   {"float32", Float},
                                        {"double", Double}, {"float64", Double}};
    const auto type = find_named(types, lowercase(word));
    if (!type) reject("unknown property type " + quote(word));
    return *type;
  }

  const std::string& name_;
  std::string_view before_;
  PlyHeader header_;
};

}  // namespace

PlyHeader read_ply_header(std::string_view start, uint64_t file_bytes, const std::string& name) {
  PlyHeader header = PlyHeaderReader(name).read(start);
  std::erase_if(header.elements, [](const PlyElement& element) { return element.count == 0; });
  const uint64_t body = file_bytes - header.bytes;
  const bool is_text = header.format == PlyFormat::Text;
  uint64_t room = body + (is_text ? 1 : 0);  // the last number needs no blank after it
  for (const auto& [element, count, properties] : header.elements) {
    uint64_t least = 0;
    for (const PlyProperty& property : properties)
      least += is_text ? 2 : size_of(property.is_list ? property.count_type : property.type);
    if (least == 0 || count > room / least) {
      fail("{}: the file is cut short, or its header is wrong: {} bytes cannot hold {} of element {}", name, body,
           count, quote(element));
    }
    if (count > max_file_primitives)
      fail("{}: the file has more than {} of element {}", name, max_file_primitives, quote(element));
    room -= count * least;
  }
  return header;
}

}  // namespace sundog
