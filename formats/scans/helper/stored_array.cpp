#include "formats/scans/helper/stored_array.h"

#include <algorithm>

#include "formats/limits.h"

namespace sundog {
namespace {

using ReadRange = std::function<void(uint64_t first, uint64_t count, const TakeBytes&)>;

double extent_of(const StoredArray& array, Axis role) {
  double product = 1;
  for (const auto& axis : array.axes) product *= axis.role == role ? axis.size : 1;
  return product;
}

/// Fills in the layout, and returns the bytes of the whole array.
uint64_t measure_array(const Path& path, StoredArray& array) {
  ScanLayout& layout = array.layout;
  layout.facts.size =
      checked_scan_size(path, {extent_of(array, Axis::X), extent_of(array, Axis::Y), extent_of(array, Axis::Z)});
  auto bytes = static_cast<double>(sample_bytes(layout.type));
  for (const auto& [role, size] : array.axes) {
    if (!(size >= 1) || size != std::floor(size)) fail("{}: an axis has a size of {:g}", path.string(), size);
    bytes *= size;
  }
  if (extent_of(array, Axis::Time) > max_scan_frames || bytes > 0x1p60)
    fail("{}: it has more than {} frames, or more bytes than can be counted", path.string(), max_scan_frames);
  layout.facts.frames = static_cast<int64_t>(extent_of(array, Axis::Time));
  layout.samples_per_voxel = static_cast<int>(extent_of(array, Axis::Component));
  return static_cast<uint64_t>(bytes);
}

void read_volume_of(const StoredArray& array, ScanRequest request, const ReadRange& read, const TakeSlice& take) {
  const ScanLayout& layout = array.layout;
  const uint64_t each = sample_bytes(layout.type);
  uint64_t strides[4]{}, stride = each, first = 0, count = each,
                         left[] = {request.part, static_cast<uint64_t>(request.frame)};
  bool is_in_order = true;
  Axis last = Axis::Component;
  for (const auto& [role, real_size] : array.axes) {
    const auto size = static_cast<uint64_t>(real_size);
    if (role <= Axis::Z) {
      strides[static_cast<int>(role)] = stride;
      count += (size - 1) * stride;
      is_in_order &= size == 1 || role >= last;
    } else {
      uint64_t& index = left[role == Axis::Time ? 1 : 0];
      first += index % size * stride;
      index /= size;
    }
    if (size > 1) last = role;
    stride *= size;
  }
  // The last slice waits until the file has proved whole.
  std::string pending;
  read(first, count, [&](std::span<const char> piece) {
    pending.append(piece.data(), piece.size());
    std::string_view rest = pending;
    for (; is_in_order && rest.size() > layout.slice_bytes(); rest.remove_prefix(layout.slice_bytes()))
      take(rest.substr(0, layout.slice_bytes()));
    pending.erase(0, pending.size() - rest.size());
  });
  if (is_in_order) return take(pending);

  const Vec3i size = layout.facts.size;
  std::string slice(layout.slice_bytes(), '\0');
  for (int z = 0; z < size.z; ++z) {
    char* next = slice.data();
    for (int y = 0; y < size.y; ++y) {
      for (int x = 0; x < size.x; ++x) {
        for (int c = 0; c < layout.samples_per_voxel; ++c)
          next = std::copy_n(&pending[c * strides[0] + x * strides[1] + y * strides[2] + z * strides[3]], each, next);
      }
    }
    take(slice);
  }
}

}  // namespace

void add_components(StoredArray& array, double count) {
  const bool is_color = array.layout.type == SampleType::Uint8 && (count == 3 || count == 4);
  if (is_color || count == 3) array.layout.kind = is_color ? ScanKind::Color : ScanKind::Vector;
  array.axes.push_back({is_color || count == 3 ? Axis::Component : Axis::Channel, count});
}

OpenScan open_array(const ScanFile& file, StoredArray array, PayloadLayout payload) {
  for (const Path& path : payload.files) file.parent.require_readable(path);
  payload.type = array.layout.type;
  payload.bytes = measure_array(file.path, array);
  array.layout.is_byte_swapped &= payload.encoding != PayloadEncoding::Text;
  if (payload.files.empty() || payload.bytes % payload.files.size() != 0)
    fail("{}: its voxels cannot be shared evenly by {} data files", file.path.string(), payload.files.size());
  double stored = 0;
  for (const Path& path : payload.files) stored += static_cast<double>(file_size(path));
  constexpr double best_ratios[] = {1, sizeof(double), 1, best_deflate_ratio, 1 << 21, 1 << 14, best_deflate_ratio};
  if (static_cast<double>(payload.bytes) > stored * best_ratios[static_cast<size_t>(payload.encoding)])
    fail("{}: the data is cut short: {:.0f} bytes cannot hold the {} bytes that the header describes",
         file.path.string(), stored, payload.bytes);
  return {channel_parts(file.path, array.layout, extent_of(array, Axis::Channel)),
          [&file, array, payload](const ScanRequest& request, const TakeSlice& take) {
            uint64_t unused = 0;
            const auto read = [&](uint64_t first, uint64_t count, const TakeBytes& take_bytes) {
              unused = read_payload(payload, take_bytes, first, count);
            };
            read_volume_of(array, request, read, take);
            if (unused > 0)
              file.parent.warn("{} bytes of data are unused; the header's sizes or type may be wrong", unused);
          }};
}

OpenScan open_array(const ScanFile& file, StoredArray array, const std::function<std::string(uint64_t)>& unpack) {
  const uint64_t bytes = measure_array(file.path, array);
  return {channel_parts(file.path, array.layout, extent_of(array, Axis::Channel)),
          [&file, array, unpack, bytes](const ScanRequest& request, const TakeSlice& take) {
            const std::string all = unpack(bytes);
            if (all.size() != bytes)
              fail("{}: an array has {} bytes, and the header describes {}", file.path.string(), all.size(), bytes);
            const auto read = [&](uint64_t first, uint64_t count, const TakeBytes& take_bytes) {
              for (constexpr uint64_t piece = 1 << 20; count > 0; first += piece, count -= std::min(count, piece))
                take_bytes({&all[first], std::min(count, piece)});
            };
            read_volume_of(array, request, read, take);
          }};
}

}  // namespace sundog
