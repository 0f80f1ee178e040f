// Files of bare samples, described by flags or by names such as head_64x64x93_int16.raw.
#include <algorithm>
#include <regex>

#include "core/text.h"
#include "formats/registry.h"
#include "formats/scans/scan.h"
#include "formats/volume/readers.h"

namespace sundog {
namespace {

std::optional<SampleType> sample_type_named(std::string_view name) {
  using enum SampleType;
  constexpr std::pair<std::string_view, SampleType> aliases[] = {{"uchar", Uint8},   {"short", Int16},
                                                                 {"ushort", Uint16}, {"half", Float16},
                                                                 {"float", Float32}, {"double", Float64}};
  for (const auto& [alias, type] : aliases) {
    if (name == alias) return type;
  }
  const auto* const found = std::ranges::find(sample_type_names, name);
  if (found == std::end(sample_type_names)) return std::nullopt;
  return static_cast<SampleType>(found - sample_type_names);
}

/// The numbers in a word such as "64x64x93" or "head64x64x93".
std::optional<Vec3d> size_named(std::string_view word) {
  constexpr std::string_view digits = "0123456789";
  double size[3]{};
  for (int axis = 2; axis >= 0; --axis) {
    const size_t start = word.find_last_not_of(digits) + 1;
    const std::optional<int64_t> side = parse_integer(word.substr(start));
    if (!side || (axis > 0 && !word.substr(0, start).ends_with('x'))) return std::nullopt;
    size[axis] = static_cast<double>(*side);
    word = word.substr(0, start - 1);
  }
  return Vec3d{size[0], size[1], size[2]};
}

ScanLayout raw_scan_layout(const Path& path, const RawLayout& raw) {
  std::optional<Vec3d> size;
  std::optional<SampleType> type;
  std::string name = lowercase(path.filename().string());
  std::ranges::replace_if(name, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, ' ');
  std::string_view rest = name;
  for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
    if (const auto named = size_named(word)) size = named;
    if (const auto named = sample_type_named(word)) type = named;
  }
  if (raw.size) size = raw.size->as<double>();
  if (!raw.type.empty()) type = sample_type_named(lowercase(raw.type));

  constexpr const char* example = "or name the file like head_64x64x93_int16.raw";
  if (!size)
    fail("{}: the size of a raw file is not known; give --raw-size{}, {}", path.string(), type ? "" : " and --raw-type",
         example);
  if (!type) {
    std::string names;
    for (const std::string_view known : sample_type_names) names += fmt::format("{}, ", known);
    fail("{}: the type {} is not known; give --raw-type as one of {}{}", path.string(),
         raw.type.empty() ? "of a raw file" : quote(raw.type), names, example);
  }
  if (!is_invertible(scaling(raw.spacing))) fail("{}: --raw-spacing must be finite and not zero", path.string());
  return {.facts = {checked_scan_size(path, *size), scaling(raw.spacing)},
          .type = *type,
          .is_byte_swapped = raw.is_big_endian != (std::endian::native == std::endian::big)};
}

/// Whether its name gives its size, and no header beside it stands for it.
bool stands_alone(const Path& path) {
  static const std::regex size("[0-9]x[0-9]+x[0-9]");
  std::error_code ignored;
  return std::regex_search(path.filename().string(), size) && !exists(Path(path).replace_extension(".nhdr"), ignored) &&
         !exists(Path(path).replace_extension(".mhd"), ignored);
}

VolumeContents read_raw(const Path& path, const GridChoice& choose, const ScanOptions& options, Warnings& warnings) {
  const RawLayout& raw = options.raw;
  const ScanPart part{raw_scan_layout(path, raw)};
  const ScanLayout& layout = part.layout;
  const auto require_size = [&](uint64_t size) {
    if (size >= raw.offset && size - raw.offset == layout.bytes()) return;
    fail(
        "{}: {} x {} x {} voxels of {} take {} bytes{}, but the file has {}; check --raw-size, --raw-type and "
        "--raw-offset",
        path.string(), layout.facts.size.x, layout.facts.size.y, layout.facts.size.z,
        sample_type_names[static_cast<size_t>(layout.type)], layout.bytes(),
        raw.offset > 0 ? fmt::format(" after an offset of {}", raw.offset) : "", size);
  };
  InputFile file(path);
  if (!is_gzip_name(path)) require_size(file.size_limit());
  if (layout.bytes() > file.size_limit()) require_size(file.skip(UINT64_MAX));

  uint64_t position = file.skip(raw.offset);
  VolumeContents contents = read_scan(path, {&part, 1}, choose, [&](size_t /*part*/, int /*z*/, std::span<char> slice) {
    const size_t got = file.read(slice);
    position += got;
    if (got < slice.size()) require_size(position);
  });
  if (contents.chosen.empty()) return contents;
  require_size(position + file.skip(UINT64_MAX));
  if (contents.chosen[0].repaired_values > 0)
    warnings.add(path.string(), "values that are not finite may mean the wrong --raw-type or --raw-endian");
  return contents;
}

}  // namespace

Format raw_format() {
  return {.kind = FormatKind::Volume, .extensions = {{".raw", stands_alone}}, .read_volume = read_raw};
}

}  // namespace sundog
