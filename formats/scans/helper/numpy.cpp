// NumPy's .npy, indexed as [z, y, x].
#include <algorithm>

#include "core/text.h"
#include "formats/scans/helper/stored_array.h"

namespace sundog {
namespace {

/// In the header's dictionary, from the first of the `opening` characters after the key to the next `closing` one.
std::string numpy_entry(std::string_view header, std::string_view key, const char* opening, const char* closing) {
  const size_t start = header.find_first_of(opening, header.find(':', header.find(key)));
  if (start == std::string_view::npos) return {};
  return std::string(header.substr(start + 1, header.find_first_of(closing, start + 1) - start - 1));
}

OpenScan open_numpy(const ScanFile& file) {
  using enum SampleType;
  constexpr Named<SampleType> types[] = {{"b1", Uint8},  {"i1", Int8},    {"u1", Uint8},   {"i2", Int16},
                                         {"u2", Uint16}, {"i4", Int32},   {"u4", Uint32},  {"i8", Int64},
                                         {"u8", Uint64}, {"f2", Float16}, {"f4", Float32}, {"f8", Float64}};
  std::string start(1 << 16, '\0');
  InputFile(file.path).read(start);
  if (!start.starts_with("\x93NUMPY")) fail("{}: not a NumPy array", file.path.string());
  const size_t end = start[6] == 1 ? 10 + bit_copy<uint16_t>(&start[8]) : size_t{12} + bit_copy<uint32_t>(&start[8]);
  const std::string header = start.substr(0, end), code = numpy_entry(header, "descr", "'\"[", "'\"]");
  const std::optional<SampleType> type = find_named(types, code.empty() ? "" : code.substr(1));
  if (!type) fail("{}: the array is not of plain real numbers; save array.astype('float32')", file.path.string());
  std::string sides = numpy_entry(header, "shape", "(", ")");
  std::ranges::replace_if(sides, [](char c) { return c == ',' || c == 'L'; }, ' ');
  std::vector<double> shape = numbers_in(sides);
  if (shape.size() < 2 || shape.size() > 5)
    fail("{}: the array has {} axes; expected [z, y, x], perhaps with time before them or components after",
         file.path.string(), shape.size());

  StoredArray array{{.type = *type, .is_byte_swapped = code.starts_with('>')}};
  std::ranges::reverse(shape);
  const bool has_components = shape.size() == 5 || (shape.size() == 4 && shape[0] <= 4);
  if (has_components) add_components(array, shape[0]);
  for (size_t first = has_components ? 1 : 0, i = first; i < shape.size(); ++i)
    array.axes.push_back({i - first < 3 ? spatial_axes[i - first] : Axis::Time, shape[i]});
  if (numpy_entry(header, "fortran_order", ":", ",}").find("True") != std::string::npos)
    std::ranges::reverse(array.axes);
  return open_array(
      file, array,
      {.files = {file.path}, .skipped_bytes = static_cast<int64_t>(end), .encoding = encoding_by_name(file.path)});
}

const HelperJob numpy_job("the NumPy reader", serve_scan<open_numpy>);

}  // namespace
}  // namespace sundog
