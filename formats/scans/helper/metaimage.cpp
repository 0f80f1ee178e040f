// ITK's MetaImage: lines of KEY = VALUE, of which the last says where the samples are.
#include <map>
#include <regex>

#include "formats/scans/helper/stored_array.h"
#include "formats/scans/helper/text_header.h"

namespace sundog {
namespace {

class MetaHeader {
 public:
  explicit MetaHeader(const Path& path) : path_(path) {
    TextHeader attached(path);
    const std::string detached =
        file_extension(path) == ".mhd" && file_size(path) < 1 << 20 ? read_text_file(path) : "";
    std::string_view rest = detached;
    const auto next_line = [&] { return rest.empty() ? attached.next_line() : std::string(trimmed(take_line(rest))); };
    for (std::optional<std::string> line; !values_.contains("elementdatafile") && (line = next_line());) {
      if (const size_t sign = line->find_first_of("=:"); sign != std::string::npos)
        values_[lowercase(trimmed(line->substr(0, sign)))] = trimmed(line->substr(sign + 1));
    }
    if (!values_.contains("elementdatafile"))
      fail("{}: not a MetaImage file: it has no ElementDataFile", path.string());
    tail_ = rest;
  }

  /// Of the first of these keys that it has.
  std::string text(std::initializer_list<std::string_view> keys) const {
    for (const std::string_view key : keys) {
      if (const auto found = values_.find(lowercase(key)); found != values_.end()) return found->second;
    }
    return {};
  }

  bool flag(std::initializer_list<std::string_view> keys) const { return text(keys).find_first_of("Tt1") == 0; }

  /// As many as `absent` has.
  std::vector<double> numbers(std::initializer_list<std::string_view> keys, const std::vector<double>& absent) const {
    const std::string given = text(keys);
    std::vector<double> values = given.empty() ? absent : numbers_in(given);
    if (values.size() < absent.size())
      fail("{}: {} must be {} numbers, with points and no commas, not {}", path_.string(), *keys.begin(), absent.size(),
           quote(given));
    values.resize(absent.size());
    return values;
  }

  PayloadLayout payload() const {
    const std::string name = text({"ElementDataFile"});
    PayloadLayout payload{.skipped_bytes = static_cast<int64_t>(clamp(numbers({"HeaderSize"}, {0})[0], -1.0, 1e15))};
    if (!text({"BinaryData"}).empty() && !flag({"BinaryData"})) payload.encoding = PayloadEncoding::Text;
    if (flag({"CompressedData"})) payload.encoding = PayloadEncoding::Zlib;
    const auto add = [&](std::string file) {
      std::ranges::replace(file, '\\', '/');
      payload.files.push_back(path_.parent_path() / file);
    };
    static const std::regex pattern(
        R"(([^%]{0,255})%(0?)(\d?)d([^%\s]{0,255})\s+(\d{1,6})\s+(\d{1,6})\s+([1-9]\d{0,5}))");
    if (equals_ignoring_case(name, "local")) {
      TextHeader header(path_);
      while (!lowercase(header.next_line().value_or("elementdatafile")).starts_with("elementdatafile")) continue;
      payload.files = {path_};
      payload.start = header.position();
    } else if (std::string_view words = name; take_word(words) == "LIST") {
      for (std::string_view rest = tail_; !trimmed(rest).empty();)
        add(std::string(trimmed(take_line(rest = trimmed(rest)))));
    } else if (std::smatch parts; std::regex_match(name, parts, pattern)) {
      for (int i = std::stoi(parts[5]); i <= std::stoi(parts[6]); i += std::stoi(parts[7]))
        add(fmt::format("{}{:0{}}{}", parts.str(1), i, std::stoi("0" + parts.str(3)), parts.str(4)));
    } else {
      add(name);
    }
    return payload;
  }

 private:
  Path path_;
  std::map<std::string, std::string> values_;
  std::string tail_;
};

SampleType meta_sample_type(std::string_view name, const Path& path) {
  using enum SampleType;
  constexpr Named<SampleType> types[] = {{"MET_CHAR", Int8},         {"MET_UCHAR", Uint8},   {"MET_SHORT", Int16},
                                         {"MET_USHORT", Uint16},     {"MET_INT", Int32},     {"MET_UINT", Uint32},
                                         {"MET_LONG", Int32},        {"MET_ULONG", Uint32},  {"MET_LONG_LONG", Int64},
                                         {"MET_ULONG_LONG", Uint64}, {"MET_FLOAT", Float32}, {"MET_DOUBLE", Float64}};
  const std::optional<SampleType> type = find_named(types, name.substr(0, name.find("_ARRAY")));
  if (!type) fail("{}: the ElementType {} is none of {}", path.string(), quote(name), list_names(types));
  return *type;
}

OpenScan open_metaimage(const ScanFile& file) {
  require_unpacked(file.path);
  const MetaHeader header(file.path);
  const double dimensions = header.numbers({"NDims"}, {0})[0];
  if (dimensions != 2 && dimensions != 3 && dimensions != 4) fail("{}: NDims must be 2, 3 or 4", file.path.string());
  const auto count = static_cast<size_t>(dimensions);
  std::vector<double> identity(count * count);
  for (size_t i = 0; i < count; ++i) identity[i * count + i] = 1;
  const auto sizes = header.numbers({"DimSize"}, std::vector(count, 0.0)),
             spacing = header.numbers({"ElementSpacing", "ElementSize"}, std::vector(count, 1.0)),
             origin = header.numbers({"Offset", "Position", "Origin"}, std::vector(count, 0.0)),
             ways = header.numbers({"TransformMatrix", "Rotation", "Orientation"}, identity);
  const auto vector = [count](const double* first) { return Vec3d{first[0], first[1], count > 2 ? first[2] : 0}; };
  const auto step = [&](size_t axis) { return vector(&ways[axis * count]) * spacing[axis]; };

  StoredArray array{{.facts = {.index_to_world = {step(0), step(1), count > 2 ? step(2) : Vec3d{0, 0, spacing[0]},
                                                  vector(origin.data())}},
                     .type = meta_sample_type(header.text({"ElementType"}), file.path),
                     .is_byte_swapped = header.flag({"BinaryDataByteOrderMSB", "ElementByteOrderMSB"})}};
  ScanFacts& facts = array.layout.facts;
  facts.space.unit = length_unit(header.text({"DistanceUnits"}));
  // ITK's space is LPS. A header that was typed without any directions claims none.
  if (const std::string stated = header.text({"AnatomicalOrientation", "TransformMatrix"});
      !stated.empty() && stated[0] != '?')
    facts.space.patient = PatientSpace::Lps;
  constexpr Named<Modality> modalities[] = {{"MET_MOD_CT", Modality::Ct}, {"MET_MOD_MR", Modality::Mri}};
  facts.modality = find_named(modalities, header.text({"Modality"})).value_or(Modality::Unstated);
  add_components(array, header.numbers({"ElementNumberOfChannels"}, {1})[0]);
  for (size_t i = 0; i < count; ++i) array.axes.push_back({i < 3 ? spatial_axes[i] : Axis::Time, sizes[i]});
  return open_array(file, array, header.payload());
}

const HelperJob metaimage_job("the MetaImage reader", serve_scan<open_metaimage>);

}  // namespace
}  // namespace sundog
