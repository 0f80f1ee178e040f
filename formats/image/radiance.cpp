// Radiance pictures. stb_image decodes the rows, but knows only one header and one of the eight orders of pixels.
#include "core/text.h"
#include "formats/image/decoders.h"
#include "formats/image/primaries.h"

namespace sundog {
namespace {

/// One half of a line such as "-Y 512 +X 1024". Y runs upward.
struct RadianceAxis {
  bool is_vertical, is_reversed;
  int count;

  /// From the top or the left.
  int place(int i) const { return is_reversed ? count - 1 - i : i; }
};

RadianceAxis take_radiance_axis(std::string_view& line, const std::string& name) {
  const std::string_view label = take_word(line);
  const int64_t count = parse_integer(take_word(line)).value_or(0);
  if (label != "-Y" && label != "+Y" && label != "-X" && label != "+X")
    fail("{}: the Radiance header is cut short, or has no line such as -Y 512 +X 1024", name);
  return {label[1] == 'Y', label == "+Y" || label == "-X", static_cast<int>(clamp<int64_t>(count, 0, INT32_MAX))};
}

}  // namespace

Bitmap decode_radiance(std::string_view bytes, const std::string& name) {
  Primaries primaries{};
  for (std::string_view line; !(line = trimmed(take_line(bytes))).empty();) {
    if (line.starts_with("FORMAT=") && line.ends_with("xyze"))
      fail("{}: Radiance XYZE pictures are not supported; ra_xyze -r converts them to RGBE", name);
    if (!line.starts_with("PRIMARIES=")) continue;
    line.remove_prefix(line.find('=') + 1);
    for (double& value : primaries) value = parse_number(take_word(line)).value_or(0);
  }
  std::string_view resolution = take_line(bytes);
  const RadianceAxis rows = take_radiance_axis(resolution, name), columns = take_radiance_axis(resolution, name);
  if (rows.is_vertical == columns.is_vertical) fail("{}: the Radiance header names one axis twice", name);
  require_image_size(columns.count, rows.count, name);
  // A run of two bytes gives one channel of up to 127 pixels.
  if (bytes.size() < static_cast<size_t>(rows.count) * static_cast<size_t>(columns.count) / 16)
    fail("{}: the file is cut short: it cannot hold {}x{} pixels", name, columns.count, rows.count);

  Bitmap bitmap = decode_with_stb(
      fmt::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {} +X {}\n{}", rows.count, columns.count, bytes), name);
  bitmap.to_rec709 = conversion_to_rec709(primaries);
  if (rows.is_vertical && !rows.is_reversed && !columns.is_reversed) return bitmap;

  const std::vector<Rgba> stored = bitmap.floats;
  if (!rows.is_vertical) std::swap(bitmap.width, bitmap.height);
  auto next = stored.begin();
  for (int row = 0; row < rows.count; ++row) {
    for (int column = 0; column < columns.count; ++column) {
      const size_t slow = rows.place(row), fast = columns.place(column);
      bitmap.floats[rows.is_vertical ? slow * bitmap.width + fast : fast * bitmap.width + slow] = *next++;
    }
  }
  return bitmap;
}

}  // namespace sundog
