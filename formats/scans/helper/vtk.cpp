// The structured points of VTK's legacy format.
#include "formats/scans/helper/vtk.h"

#include "formats/limits.h"
#include "formats/scans/helper/text_header.h"

namespace sundog {
namespace {

class LegacyVtkReader {
 public:
  explicit LegacyVtkReader(const ScanFile& file) : file_(file), header_(file.path) {}

  OpenScan read() {
    if (!lowercase(header_.next_line().value_or("")).starts_with("# vtk")) reject("not a VTK file");
    header_.next_line();  // its title
    for (std::optional<std::string> line; scan_.parts.size() < max_channels && (line = header_.next_line());) {
      std::string_view rest = *line;
      read_statement(lowercase(take_word(rest)), rest);
    }
    if (scan_.parts.empty()) reject("it has no array of point data or cell data, or is cut short");
    return scan_;
  }

 private:
  [[noreturn]] void reject(const std::string& cause) const { fail("{}: {}", file_.path.string(), cause); }

  Vec3d triple(std::string_view text) const {
    const std::vector<double> values = numbers_in(text);
    if (values.size() != 3) reject("expected three numbers, with points and no commas, not " + quote(trimmed(text)));
    return {values[0], values[1], values[2]};
  }

  void read_statement(const std::string& keyword, std::string_view rest) {
    const std::string_view all = rest;
    const std::string first(take_word(rest)), second = lowercase(take_word(rest));
    const auto count = [](std::string_view word) { return parse_number(word).value_or(1); };
    if (keyword == "ascii" || keyword == "binary") {
      is_text_ = keyword == "ascii";
    } else if (keyword == "dataset" && !equals_ignoring_case(first, "structured_points")) {
      reject(quote(first) + " is not read; in ParaView, save it as .ply, or resample it to an image");
    } else if (keyword == "dimensions") {
      image_.points = triple(all);
    } else if (keyword == "spacing" || keyword == "aspect_ratio") {
      image_.index_to_world = translation(image_.index_to_world.origin) * scaling(triple(all));
    } else if (keyword == "origin") {
      image_.index_to_world.origin = triple(all);
    } else if (keyword == "point_data" || keyword == "cell_data") {
      is_on_cells_ = keyword == "cell_data";
      tuples_ = count(first);
    } else if (keyword == "scalars") {
      const uint64_t start = header_.position();
      if (!lowercase(header_.next_line().value_or("")).starts_with("lookup_table")) {
        header_.stream().clear();
        header_.stream().seekg(static_cast<std::streamoff>(start));
      }
      read_array(first, second, count(take_word(rest)), tuples_);
    } else if (keyword == "vectors" || keyword == "normals" || keyword == "tensors") {
      read_array(first, second, keyword == "tensors" ? 9 : 3, tuples_);
    } else if (keyword == "color_scalars") {
      read_array(first, is_text_ ? "float" : "unsigned_char", count(second), tuples_);
    } else if (keyword == "lookup_table") {
      skip_values(4 * count(second), 1);
    } else if (keyword == "field") {
      fields_ = count(second);
    } else if (fields_ > 0 && parse_integer(first) && parse_integer(second)) {
      --fields_;
      read_array(keyword, lowercase(take_word(rest)), count(first), count(second));
    }
  }

  void skip_values(double count, size_t bytes) {
    std::istream& stream = header_.stream();
    std::string word;
    for (auto left = static_cast<uint64_t>(clamp(count, 0.0, 1e15)); is_text_ && left > 0 && stream >> word;) --left;
    if (!is_text_) stream.seekg(static_cast<std::streamoff>(clamp(count, 0.0, 1e15) * bytes), std::ios::cur);
  }

  void read_array(const std::string& name, std::string_view type_name, double components, double tuples) {
    using enum SampleType;
    constexpr Named<SampleType> types[] = {{"char", Int8},
                                           {"signed_char", Int8},
                                           {"unsigned_char", Uint8},
                                           {"short", Int16},
                                           {"unsigned_short", Uint16},
                                           {"int", Int32},
                                           {"unsigned_int", Uint32},
                                           {"long", Int64},
                                           {"unsigned_long", Uint64},
                                           {"vtktypeint64", Int64},
                                           {"vtktypeuint64", Uint64},
                                           {"vtkidtype", Int32},
                                           {"float", Float32},
                                           {"double", Float64}};
    const std::optional<SampleType> type = find_named(types, type_name);
    if (!type) reject(fmt::format("the array {} is of type {}, which is not read", quote(name), quote(type_name)));
    if (tuples_ > 0) {  // any before that describe the whole image
      const PayloadLayout payload{.files = {file_.path},
                                  .start = header_.position(),
                                  .encoding = is_text_ ? PayloadEncoding::Text : PayloadEncoding::Raw,
                                  .has_tail = true};
      OpenScan array = open_array(file_, image_.array(*type, true, components, is_on_cells_), payload);
      if (const Vec3d size = array.parts[0].layout.facts.size.as<double>(); size.x * size.y * size.z != tuples)
        reject(fmt::format("the array {} has {:.0f} values, which does not fit the DIMENSIONS", quote(name), tuples));
      add_vtk_array(scan_, std::move(array), name);
    }
    skip_values(components * tuples, sample_bytes(*type));
  }

  const ScanFile& file_;
  TextHeader header_;
  VtkImage image_;
  OpenScan scan_;
  double tuples_ = 0, fields_ = 0;
  bool is_text_ = false, is_on_cells_ = false;
};

OpenScan open_vtk(const ScanFile& file) {
  require_unpacked(file.path);
  return file_extension(file.path) == ".vti" ? open_vti(file) : LegacyVtkReader(file).read();
}

const HelperJob vtk_job("the VTK reader", serve_scan<open_vtk>);

}  // namespace

StoredArray VtkImage::array(SampleType type, bool is_swapped, double components, bool is_on_cells) const {
  const Vec3d size = is_on_cells ? max(points - splat(1.0), splat(1.0)) : points;
  StoredArray stored{{.facts = {.index_to_world = index_to_world * translation((points - size) / 2.0)},
                      .type = type,
                      .is_byte_swapped = is_swapped}};
  add_components(stored, components);
  for (int axis = 0; axis < 3; ++axis) stored.axes.push_back({spatial_axes[axis], size[axis]});
  return stored;
}

void add_vtk_array(OpenScan& all, OpenScan more, const std::string& name) {
  const size_t first = all.parts.size();
  for (size_t i = 0; i < more.parts.size(); ++i) {
    more.parts[i].layout.facts.is_channel = false;
    more.parts[i].caption.name = more.parts.size() == 1 ? name : fmt::format("{}.{}", name, i);
    all.parts.push_back(more.parts[i]);
  }
  all.read = [first, earlier = std::move(all.read), own = std::move(more.read)](const ScanRequest& request,
                                                                                const TakeSlice& take) {
    request.part < first ? earlier(request, take) : own({request.part - first, 0}, take);
  };
}

}  // namespace sundog
