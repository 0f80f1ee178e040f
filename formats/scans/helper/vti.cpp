// VTK's XML image data: arrays as text or base64, or appended to the XML, and perhaps compressed in blocks.
#include <lz4.h>
#include <lzma.h>
#include <zlib.h>

#include <pugixml.hpp>

#include "core/text.h"
#include "formats/limits.h"
#include "formats/scans/helper/vtk.h"

namespace sundog {
namespace {

/// It lives as long as the helper does.
class VtiFile {
 public:
  explicit VtiFile(const Path& path) : path_(path), bytes_(read_file(path)) {
    // Raw appended data is no XML, so the text ends before it.
    const size_t tag = bytes_.find("<AppendedData"), mark = bytes_.find('_', bytes_.find('>', tag));
    if (mark != std::string::npos) appended_ = std::string_view(bytes_).substr(mark + 1);
    const std::string head = mark == std::string::npos ? "" : bytes_.substr(0, mark) + "</AppendedData></VTKFile>";
    const std::string& text = head.empty() ? bytes_ : head;
    if (const auto parsed = xml_.load_buffer(text.data(), text.size()); !parsed)
      reject(fmt::format("the XML is damaged or cut short at byte {}", parsed.offset));
    if (!root().child("ImageData")) reject("it holds no ImageData; in ParaView, resample it to an image");
  }

  [[noreturn]] void reject(std::string_view cause) const { fail("{}: {}", path_.string(), cause); }
  pugi::xml_node root() const { return xml_.child("VTKFile"); }
  bool is_big_endian() const { return equals_ignoring_case(root().attribute("byte_order").value(), "bigendian"); }

  std::vector<double> numbers(pugi::xml_node node, const char* name, size_t count, const char* absent) const {
    const std::vector<double> values = numbers_in(node.attribute(name).as_string(absent));
    if (values.size() != count) reject(fmt::format("{} must be {} numbers, with points and no commas", name, count));
    return values;
  }

  std::string unpack(pugi::xml_node array, SampleType type, uint64_t bytes) const {
    const std::string_view format = array.attribute("format").value();
    if (format == "ascii") return from_text(array.text().get(), type);
    if (format != "appended") return from_blocks(decode_base64(array.text().get()).value_or(""), bytes);
    const uint64_t offset = array.attribute("offset").as_ullong();
    const std::string_view data = appended_.substr(std::min<uint64_t>(offset, appended_.size()));
    if (equals_ignoring_case(root().child("AppendedData").attribute("encoding").value(), "raw"))
      return from_blocks(data, bytes);
    return from_blocks(decode_base64(data.substr(0, std::min(data.find('<'), 4 * bytes + 4096))).value_or(""), bytes);
  }

 private:
  std::string from_text(std::string_view text, SampleType type) const {
    std::string samples;
    for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
      if (!append_sample(word, type, samples)) reject("a word in an array is not a number of its type");
    }
    return samples;
  }

  bool inflate_block(std::string_view block, std::span<char> out) const {
    const std::string_view method = root().attribute("compressor").value();
    const auto* const from = reinterpret_cast<const uint8_t*>(block.data());
    auto* const to = reinterpret_cast<uint8_t*>(out.data());
    size_t size = out.size(), read = 0, written = 0;
    if (method == "vtkZLibDataCompressor")
      return uncompress(to, &size, from, block.size()) == Z_OK && size == out.size();
    if (method == "vtkLZ4DataCompressor")
      return LZ4_decompress_safe(block.data(), out.data(), static_cast<int>(block.size()), static_cast<int>(size)) ==
             std::ssize(out);
    if (method != "vtkLZMADataCompressor") reject("the compressor " + quote(method) + " is not read");
    uint64_t memory = 1 << 30;
    return lzma_stream_buffer_decode(&memory, 0, nullptr, from, &read, block.size(), to, &written, size) == LZMA_OK &&
           written == size;
  }

  std::string from_blocks(std::string_view data, uint64_t bytes) const {
    const auto take = [&](uint64_t count) {
      if (count > data.size()) reject("an array is damaged or cut short");
      return std::exchange(data, data.substr(count)).substr(0, count);
    };
    const auto take_number = [&,
                              width = equals_ignoring_case(root().attribute("header_type").value(), "uint64") ? 8 : 4] {
      std::string word(take(width));
      if (is_big_endian()) std::ranges::reverse(word);
      return bit_copy<uint64_t>(word.append(4, '\0').data());
    };
    if (*root().attribute("compressor").value() == '\0') return std::string(take(take_number()));
    const uint64_t blocks = take_number(), block_bytes = take_number();
    take_number();  // the last block's size, which follows from the rest
    std::vector<uint64_t> sizes;
    while (sizes.size() < blocks) sizes.push_back(take_number());
    std::string samples;
    for (const uint64_t size : sizes) {
      constexpr uint64_t best_ratio = 1 << 13;
      const std::string_view block = take(size);
      const uint64_t start = samples.size(), count = std::min({block_bytes, bytes - start, best_ratio * size});
      samples.resize(start + count);
      if (!inflate_block(block, {&samples[start], count})) reject("a compressed block is damaged");
    }
    return samples;
  }

  Path path_;
  std::string bytes_;
  std::string_view appended_;
  pugi::xml_document xml_;
};

}  // namespace

OpenScan open_vti(const ScanFile& file) {
  const auto vti = std::make_shared<const VtiFile>(file.path);
  const pugi::xml_node data = vti->root().child("ImageData"), piece = data.child("Piece");
  if (piece.next_sibling("Piece")) vti->reject("an image in several pieces is not read; save it from ParaView as one");
  const std::vector<double> e = vti->numbers(piece, "Extent", 6, ""), o = vti->numbers(data, "Origin", 3, "0 0 0"),
                            s = vti->numbers(data, "Spacing", 3, "1 1 1"),
                            d = vti->numbers(data, "Direction", 9, "1 0 0 0 1 0 0 0 1");
  const Transform axes{{d[0], d[3], d[6]}, {d[1], d[4], d[7]}, {d[2], d[5], d[8]}, {o[0], o[1], o[2]}};
  const VtkImage image{{e[1] - e[0] + 1, e[3] - e[2] + 1, e[5] - e[4] + 1},
                       axes * scaling({s[0], s[1], s[2]}) * translation({e[0], e[2], e[4]})};
  std::vector<pugi::xml_node> arrays;
  for (const pugi::xml_node list : {piece.child("PointData"), piece.child("CellData")}) {
    for (const pugi::xml_node array : list.children("DataArray")) {
      const bool is_active = std::string_view(array.attribute("Name").value()) == list.attribute("Scalars").value();
      if (arrays.size() < max_channels) arrays.insert(is_active ? arrays.begin() : arrays.end(), array);
    }
  }
  OpenScan scan;
  for (const pugi::xml_node array : arrays) {
    const std::string name = array.attribute("Name").value();
    const auto* const known = std::ranges::find(sample_type_names, lowercase(array.attribute("type").value()));
    if (known == std::end(sample_type_names)) {
      file.parent.warn("left out the array {}, which is not of numbers", quote(name));
      continue;
    }
    const auto type = static_cast<SampleType>(known - sample_type_names);
    const bool is_swapped = vti->is_big_endian() && std::string_view(array.attribute("format").value()) != "ascii";
    const StoredArray stored = image.array(type, is_swapped, array.attribute("NumberOfComponents").as_double(1),
                                           array.parent() == piece.child("CellData"));
    add_vtk_array(
        scan, open_array(file, stored, [vti, array, type](uint64_t bytes) { return vti->unpack(array, type, bytes); }),
        name);
  }
  if (scan.parts.empty()) vti->reject("it has no array of point data or cell data");
  return scan;
}

}  // namespace sundog
