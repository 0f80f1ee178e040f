// Reads a NRRD header with Teem, which trusts its sizes and format strings.
#include <fmt/printf.h>
#include <teem/nrrd.h>

#include <algorithm>
#include <fstream>

#include "core/text.h"
#include "formats/scans/helper/stored_array.h"

namespace sundog {
namespace {

/// What each of a file's axes is for.
struct NrrdAxes {
  std::optional<unsigned> components;
  std::vector<unsigned> spatial, others;
};

/// Teem reports a line for each function on the way up from the cause, as "[nrrd] function: text".
[[noreturn]] void fail_with_teem_error(const Path& path) {
  std::string_view report = biffGetDone(NRRD);
  std::string cause;
  while (!report.empty()) {
    const std::string_view line = take_line(report);
    if (const size_t colon = line.find(": "); colon != std::string_view::npos) cause = line.substr(colon + 2);
  }
  std::ranges::replace_if(cause, [](unsigned char c) { return c < ' ' || c == 127; }, '?');
  fail("{}: not a readable NRRD file: {}", path.string(), cause.substr(0, 300));
}

/// Detached headers are often typed, and Teem takes no byte-order mark, tab, or stray blank.
std::string tidied_header(const Path& path) {
  const std::string text = read_text_file(path);
  std::string tidy;
  for (std::string_view rest = text; !rest.empty();) {
    if (const std::string_view line = trimmed(take_line(rest)); !line.empty()) tidy.append(line).push_back('\n');
  }
  std::ranges::replace(tidy, '\t', ' ');
  return tidy;
}

/// Up to the blank line, after which the samples may follow.
std::string attached_header(const Path& path) {
  constexpr size_t max_header_bytes = 64 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string header;
  const auto is_whole = [&] {
    return header.ends_with("\n\n") || header.ends_with("\n\r\n") || header.ends_with("\r\r");
  };
  for (char c = 0; header.size() < max_header_bytes && !is_whole() && file.get(c);) header.push_back(c);
  return header;
}

/// Teem would read "2,25" as 2.
void refuse_decimal_commas(std::string_view header, const Path& path) {
  constexpr std::string_view fields[] = {"spacings", "thicknesses", "axis mins", "axismins", "axis maxs", "axismaxs"};
  while (!header.empty()) {
    const std::string line = lowercase(take_line(header)), field = line.substr(0, line.find(": "));
    for (size_t comma = 0;
         std::ranges::count(fields, field) > 0 && (comma = line.find(',', comma + 1)) != std::string::npos;) {
      if (std::isdigit(static_cast<unsigned char>(line[comma + 1])) != 0)
        fail("{}: the field {} has a decimal comma; NRRD needs a point", path.string(), quote(field));
    }
  }
}

Nrrd* read_header(std::string header, const Path& path, NrrdIoState* state) {
  if (!header.starts_with("NRRD")) fail("{}: not a NRRD file", path.string());
  refuse_decimal_commas(header, path);
  std::FILE* const file =
      file_extension(path) == ".nhdr" ? fmemopen(header.data(), header.size(), "rb") : std::fopen(path.c_str(), "rb");
  if (file == nullptr) fail("{}: cannot read: {}", path.string(), std::generic_category().message(errno));
  state->path = airStrdup(path.has_parent_path() ? path.parent_path().c_str() : ".");
  state->skipData = 1;
  Nrrd* const nrrd = nrrdNew();
  if (nrrdRead(nrrd, file, state) != 0) fail_with_teem_error(path);
  std::fclose(file);
  return nrrd;
}

/// The files that hold the samples.
std::vector<Path> data_files(const NrrdIoState& state, const Path& path) {
  std::vector<Path> files;
  if (state.dataFNFormat != nullptr) {
    const int64_t count = (int64_t{state.dataFNMax} - state.dataFNMin) / state.dataFNStep + 1;
    for (int64_t i = 0; i < count; ++i)
      files.push_back(path.parent_path() / fmt::sprintf(state.dataFNFormat, state.dataFNMin + i * state.dataFNStep));
  }
  for (unsigned i = 0; i < state.dataFNArr->len; ++i) files.push_back(path.parent_path() / state.dataFN[i]);
  return files.empty() ? std::vector{path} : files;
}

PayloadEncoding encoding_of(const NrrdIoState& state) {
  // In the order of the enumeration.
  const NrrdEncoding* const known[] = {nrrdEncodingRaw, nrrdEncodingAscii, nrrdEncodingHex, nrrdEncodingGzip,
                                       nrrdEncodingBzip2};
  return static_cast<PayloadEncoding>(std::ranges::find(known, state.encoding) - known);
}

ScanKind component_kind(const NrrdAxisInfo& axis) {
  switch (axis.kind) {
    case nrrdKind3Color:
    case nrrdKindRGBColor:
    case nrrdKind4Color:
    case nrrdKindRGBAColor: return ScanKind::Color;
    case nrrdKind3Vector:
    case nrrdKind3Gradient:
    case nrrdKind3Normal:
    case nrrdKindVector:
    case nrrdKindCovariantVector:
    case nrrdKindNormal: return axis.size == 3 ? ScanKind::Vector : ScanKind::Scalar;
    default: return ScanKind::Scalar;
  }
}

bool has_direction(const NrrdAxisInfo& axis) { return std::isfinite(axis.spaceDirection[0]); }

NrrdAxes classify_axes(const Nrrd& nrrd) {
  const bool has_directions = std::any_of(nrrd.axis, nrrd.axis + nrrd.dim, has_direction);
  NrrdAxes axes;
  for (unsigned i = 0; i < nrrd.dim; ++i) {
    const NrrdAxisInfo& axis = nrrd.axis[i];
    const bool may_be_spatial =
        axis.kind == nrrdKindUnknown || axis.kind == nrrdKindDomain || axis.kind == nrrdKindSpace;
    // Headers without kinds put a vector's components first.
    const bool is_unlabelled_vector = i == 0 && nrrd.dim == 4 && axis.kind == nrrdKindUnknown && axis.size == 3 &&
                                      !has_direction(axis) && !std::isfinite(axis.spacing);
    if (!axes.components && (component_kind(axis) != ScanKind::Scalar || is_unlabelled_vector)) {
      axes.components = i;
    } else if (axes.spatial.size() < 3 && (has_directions ? has_direction(axis) : may_be_spatial)) {
      axes.spatial.push_back(i);
    } else {
      axes.others.push_back(i);
    }
  }
  return axes;
}

/// Coordinates that the space lacks are 0.
Vec3d space_vector(const double* coordinates) {
  const auto known = [&](int i) { return std::isfinite(coordinates[i]) ? coordinates[i] : 0; };
  return {known(0), known(1), known(2)};
}

Transform nrrd_transform(const Nrrd& nrrd, const std::vector<unsigned>& spatial) {
  constexpr Vec3d unit_vectors[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  Vec3d steps[3]{}, origin = space_vector(nrrd.spaceOrigin);
  for (int i = 0; i < std::ssize(spatial); ++i) {
    const NrrdAxisInfo& axis = nrrd.axis[spatial[i]];
    if (has_direction(axis)) {
      steps[i] = space_vector(axis.spaceDirection);
      continue;
    }
    // An axis's min and max are at the outer samples if those are nodes, and else at the outer faces of their cells.
    const bool is_cell = axis.center != nrrdCenterNode;
    const double spanned = (axis.max - axis.min) / static_cast<double>(axis.size - (is_cell ? 0 : 1));
    const double spacing = std::isfinite(axis.spacing) ? axis.spacing : std::isfinite(spanned) ? spanned : 1;
    steps[i] = unit_vectors[i] * spacing;
    if (std::isfinite(axis.min)) origin = origin + unit_vectors[i] * (axis.min + (is_cell ? spacing / 2 : 0));
  }
  if (spatial.size() == 2) {  // one slice, as thick as its voxels are wide
    const Vec3d normal = cross(steps[0], steps[1]);
    steps[2] = normal / std::sqrt(length(normal));
  }
  return {steps[0], steps[1], steps[2], origin};
}

std::optional<PatientSpace> nrrd_space(int space) {
  switch (space) {
    case nrrdSpaceRightAnteriorSuperior:
    case nrrdSpaceRightAnteriorSuperiorTime: return PatientSpace::Ras;
    case nrrdSpaceLeftAnteriorSuperior:
    case nrrdSpaceLeftAnteriorSuperiorTime: return PatientSpace::Las;
    case nrrdSpaceLeftPosteriorSuperior:
    case nrrdSpaceLeftPosteriorSuperiorTime: return PatientSpace::Lps;
    default: return std::nullopt;
  }
}

/// Empty if the header has no such key.
std::string nrrd_value(const Nrrd& nrrd, const std::string& key) {
  const char* const value = nrrdKeyValueGet(&nrrd, key.c_str());
  return value != nullptr ? value : "";
}

ScanLayout nrrd_layout(const Nrrd& nrrd, const NrrdAxes& axes, const Path& path) {
  using enum SampleType;
  constexpr SampleType types[] = {Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Uint64, Float32, Float64};
  if (nrrd.type < nrrdTypeChar || nrrd.type > nrrdTypeDouble)
    fail("{}: the type \"block\" holds no numbers", path.string());
  if (axes.spatial.size() < 2)
    fail("{}: a volume needs 2 or 3 spatial axes, and the file has {}", path.string(), axes.spatial.size());
  const char* const unit = nrrd.spaceUnits[0] != nullptr ? nrrd.spaceUnits[0] : nrrd.axis[axes.spatial[0]].units;
  ScanLayout layout{.facts = {.index_to_world = nrrd_transform(nrrd, axes.spatial),
                              .space = {nrrd_space(nrrd.space), length_unit(unit != nullptr ? unit : "")}},
                    .type = types[nrrd.type - nrrdTypeChar]};
  if (nrrd.space == nrrdSpace3DLeftHanded || nrrd.space == nrrdSpace3DLeftHandedTime)
    layout.orientation = {{0, 0, -1}, {0, -1, 0}};  // a stack of images from the top down
  if (axes.components)
    layout.kind = component_kind(nrrd.axis[*axes.components]) == ScanKind::Color ? ScanKind::Color : ScanKind::Vector;
  if (!nrrd_value(nrrd, "Segment0_ID").empty()) layout.facts.modality = Modality::Labels;
  return layout;
}

/// Of 3D Slicer's .seg.nrrd, where segments that overlap lie in layers of their own.
void add_segments(const Nrrd& nrrd, std::vector<ScanPart>& layers) {
  for (size_t index = 0;; ++index) {
    const auto value = [&](std::string_view key) { return nrrd_value(nrrd, fmt::format("Segment{}_{}", index, key)); };
    if (value("ID").empty()) return;
    const auto layer = static_cast<size_t>(parse_integer(value("Layer")).value_or(layers.size() > 1 ? index : 0));
    const std::vector<double> color = numbers_in(value("Color"));
    if (layer >= layers.size()) continue;
    Caption& label = layers[layer].labels.emplace_back(
        Caption{static_cast<float>(parse_integer(value("LabelValue")).value_or(1)), value("Name")});
    if (color.size() == 3) label.color = saturate(Vec3d{color[0], color[1], color[2]}.as<float>());
  }
}

OpenScan open_nrrd(const ScanFile& file) {
  const Path& path = file.path;
  require_unpacked(path);
  const std::string text = file_extension(path) == ".nhdr" ? tidied_header(path) : attached_header(path);
  NrrdIoState* const state = nrrdIoStateNew();
  const Nrrd& nrrd = *read_header(text, path, state);
  const bool is_attached = state->dataFNFormat == nullptr && state->dataFNArr->len == 0;
  const PayloadLayout payload{.files = data_files(*state, path),
                              .start = is_attached ? text.size() : 0,
                              .skipped_lines = state->lineSkip,
                              .skipped_bytes = state->byteSkip,
                              .encoding = encoding_of(*state)};
  const NrrdAxes axes = classify_axes(nrrd);
  StoredArray array{nrrd_layout(nrrd, axes, path)};
  array.layout.is_byte_swapped = state->endian != airEndianUnknown && state->endian != airMyEndian();
  for (unsigned i = 0; i < nrrd.dim; ++i) {
    const int kind = nrrd.axis[i].kind;
    const bool is_time = kind == nrrdKindTime || kind <= nrrdKindSpace ||
                         (kind == nrrdKindList && array.layout.facts.modality != Modality::Labels);
    array.axes.push_back({i == axes.components ? Axis::Component
                          : is_time            ? Axis::Time
                                               : Axis::Channel,
                          static_cast<double>(nrrd.axis[i].size)});
  }
  for (size_t i = 0; i < axes.spatial.size(); ++i) array.axes[axes.spatial[i]].role = spatial_axes[i];
  OpenScan scan = open_array(file, array, payload);
  add_segments(nrrd, scan.parts);
  return scan;
}

const HelperJob nrrd_job("Teem", serve_scan<open_nrrd>);

}  // namespace
}  // namespace sundog
