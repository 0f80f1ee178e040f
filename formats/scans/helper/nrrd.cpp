// Reads a NRRD header with Teem, and sends the samples.
#include <fmt/printf.h>
#include <teem/nrrd.h>

#include <algorithm>
#include <fstream>

#include "core/text.h"
#include "formats/reader/helper/job.h"
#include "formats/scans/helper/payload.h"
#include "formats/scans/nrrd_header.h"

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

/// The bytes of all samples. It refuses early what the files cannot hold.
uint64_t checked_bytes(const Nrrd& nrrd, const PayloadLayout& payload, const Path& path) {
  double stored = 0, needed = static_cast<double>(nrrdElementSize(&nrrd));
  for (const Path& file : payload.files) stored += static_cast<double>(file_size(file));
  for (unsigned axis = 0; axis < nrrd.dim; ++axis) needed *= static_cast<double>(nrrd.axis[axis].size);
  constexpr double best_ratios[] = {1, sizeof(double), 1, best_deflate_ratio, 1 << 21, 1 << 14};
  if (needed > stored * best_ratios[static_cast<size_t>(payload.encoding)])
    fail("{}: the data is cut short: {:.0f} bytes cannot hold the {:.0f} that the header describes", path.string(),
         stored, needed);
  return static_cast<uint64_t>(needed);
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

std::optional<Orientation> nrrd_orientation(int space) {
  switch (space) {
    case nrrdSpaceRightAnteriorSuperior:
    case nrrdSpaceRightAnteriorSuperiorTime:
    case nrrdSpaceLeftAnteriorSuperior:
    case nrrdSpaceLeftAnteriorSuperiorTime: return Orientation{{0, 0, 1}, {0, 1, 0}};
    case nrrdSpaceLeftPosteriorSuperior:
    case nrrdSpaceLeftPosteriorSuperiorTime: return Orientation{{0, 0, 1}, {0, -1, 0}};
    // A stack of images from the top down.
    case nrrdSpace3DLeftHanded:
    case nrrdSpace3DLeftHandedTime: return Orientation{{0, 0, -1}, {0, -1, 0}};
    default: return std::nullopt;
  }
}

NrrdHeader describe(const Nrrd& nrrd, const NrrdAxes& axes, const Path& path) {
  using enum SampleType;
  constexpr SampleType types[] = {Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Uint64, Float32, Float64};
  if (nrrd.type < nrrdTypeChar || nrrd.type > nrrdTypeDouble)
    fail("{}: the type \"block\" holds no numbers", path.string());
  if (axes.spatial.size() < 2)
    fail("{}: a volume needs 2 or 3 spatial axes, and the file has {}", path.string(), axes.spatial.size());
  double size[] = {1, 1, 1};
  for (int i = 0; i < std::ssize(axes.spatial); ++i) size[i] = static_cast<double>(nrrd.axis[axes.spatial[i]].size);
  NrrdHeader header{{.size = checked_scan_size(path, {size[0], size[1], size[2]}),
                     .type = types[nrrd.type - nrrdTypeChar],
                     .index_to_world = nrrd_transform(nrrd, axes.spatial),
                     .orientation = nrrd_orientation(nrrd.space)}};
  if (axes.components) {
    const NrrdAxisInfo& axis = nrrd.axis[*axes.components];
    header.layout.kind = component_kind(axis) == ScanKind::Color ? ScanKind::Color : ScanKind::Vector;
    header.layout.samples_per_voxel = static_cast<int>(axis.size);
  }
  for (const unsigned axis : axes.others) header.volumes *= nrrd.axis[axis].size;
  return header;
}

/// Sends the first volume, with the components fastest. Returns how many bytes of the files were unused.
uint64_t send_samples(Nrrd* nrrd, const NrrdAxes& axes, const PayloadLayout& payload, const ScanLayout& layout,
                      const Path& path, Pipe& pipe) {
  std::vector<unsigned> order = axes.spatial;
  if (axes.components) order.insert(order.begin(), *axes.components);
  order.insert(order.end(), axes.others.begin(), axes.others.end());

  std::string pending;
  int slices = 0;
  const auto send_slices = [&](std::string_view samples) {
    for (; slices < layout.size.z && samples.size() >= layout.slice_bytes(); ++slices) {
      pipe.send_bytes(samples.data(), layout.slice_bytes());
      samples.remove_prefix(layout.slice_bytes());
    }
    return slices < layout.size.z ? samples.size() : 0;
  };
  const bool is_in_order = std::ranges::is_sorted(order);
  const uint64_t unused = read_payload(payload, [&](std::span<const char> piece) {
    pending.append(piece.data(), piece.size());
    if (is_in_order) pending.erase(0, pending.size() - send_slices(pending));
  });
  if (is_in_order) return unused;

  nrrd->data = pending.data();
  Nrrd* const permuted = nrrdNew();
  if (nrrdAxesPermute(permuted, nrrd, order.data()) != 0) fail_with_teem_error(path);
  send_slices({static_cast<const char*>(permuted->data), pending.size()});
  return unused;
}

void serve_nrrd(Pipe& pipe) {
  const Path path = pipe.receive_text();
  const std::string text = file_extension(path) == ".nhdr" ? tidied_header(path) : attached_header(path);
  NrrdIoState* const state = nrrdIoStateNew();
  Nrrd* const nrrd = read_header(text, path, state);
  const bool is_attached = state->dataFNFormat == nullptr && state->dataFNArr->len == 0;
  PayloadLayout payload{.files = data_files(*state, path),
                        .start = is_attached ? text.size() : 0,
                        .skipped_lines = state->lineSkip,
                        .skipped_bytes = state->byteSkip,
                        .encoding = encoding_of(*state)};
  pipe.send(payload.files.size());
  for (const Path& file : payload.files) pipe.send(file.string());
  pipe.receive<bool>();

  payload.bytes = checked_bytes(*nrrd, payload, path);
  const NrrdAxes axes = classify_axes(*nrrd);
  NrrdHeader header = describe(*nrrd, axes, path);
  payload.type = header.layout.type;
  header.layout.is_byte_swapped =
      payload.encoding != PayloadEncoding::Text && state->endian != airEndianUnknown && state->endian != airMyEndian();
  pipe.send(header);
  pipe.flush();
  pipe.send(send_samples(nrrd, axes, payload, header.layout, path, pipe));
}

const HelperJob job(nrrd_job, serve_nrrd);

}  // namespace
}  // namespace sundog
