// MRC and CCP4 maps: Cheng et al. 2015, "MRC2014: Extensions to the MRC format header for electron cryo-microscopy and
// tomography".
#include <algorithm>

#include "formats/scans/helper/stored_array.h"

namespace sundog {
namespace {

/// Its words are numbered from 1, as in the paper.
class MrcHeader {
 public:
  static constexpr size_t bytes = 1024;

  explicit MrcHeader(const Path& path) {
    if (InputFile(path).read(raw_) < bytes) fail("{}: not an MRC file, or its header is cut short", path.string());
    // Old files have no stamp of their byte order, and no mode or axis is as large as this.
    is_swapped = static_cast<uint32_t>(whole(4) | whole(17)) > 0xffff;
  }

  int32_t whole(int word) const { return value<int32_t>(word); }
  Vec3i wholes(int word) const { return {whole(word), whole(word + 1), whole(word + 2)}; }
  Vec3d reals(int word) const { return {value<float>(word), value<float>(word + 1), value<float>(word + 2)}; }

  bool is_swapped = false;

 private:
  template <class T>
  T value(int word) const {
    auto copy = bit_copy<std::array<char, 4>>(&raw_[size_t{4} * (word - 1)]);
    if (is_swapped) std::ranges::reverse(copy);
    return bit_copy<T>(copy.data());
  }

  std::array<char, bytes> raw_{};
};

SampleType mrc_sample_type(const MrcHeader& header, const Path& path) {
  constexpr int32_t imod_stamp = 1146047817;
  switch (header.whole(4)) {
    case 0: return header.whole(39) == imod_stamp && (header.whole(40) & 1) == 0 ? SampleType::Uint8 : SampleType::Int8;
    case 1: return SampleType::Int16;
    case 2: return SampleType::Float32;
    case 6: return SampleType::Uint16;
    case 12: return SampleType::Float16;
    default:
      fail("{}: not an MRC file, or one of mode {}, which is not read; IMOD's `newstack -mode 2` converts it",
           path.string(), header.whole(4));
  }
}

/// The crystallographers' way: a lies along x, and b in the plane of x and y.
Transform cell_directions(Vec3d degrees) {
  const auto cosine = [](double angle) { return angle == 90 || angle == 0 ? 0 : std::cos(radians(angle)); };
  const double gamma = cosine(degrees.z), sine = std::sqrt(1 - gamma * gamma), x = cosine(degrees.y),
               y = (cosine(degrees.x) - x * gamma) / sine;
  return {{1, 0, 0}, {gamma, sine, 0}, {x, y, std::sqrt(1 - x * x - y * y)}};
}

OpenScan open_mrc(const ScanFile& file) {
  const MrcHeader header(file.path);
  const Vec3i size = header.wholes(1), samples = header.wholes(8);
  Vec3i order = header.wholes(17) - splat(1);
  if (order == splat(-1)) order = {0, 1, 2};
  StoredArray array{{.type = mrc_sample_type(header, file.path), .is_byte_swapped = header.is_swapped}};
  if (min_component(order) != 0 || max_component(order) != 2 || sum(order) != 3 || header.whole(24) < 0)
    fail("{}: not an MRC file, or its header is damaged", file.path.string());

  Vec3d spacing = header.reals(11) / samples.as<double>();
  const auto is_stated = [](double step) { return step > 0 && std::isfinite(step); };
  if (is_stated(spacing.x) && is_stated(spacing.y)) {
    array.layout.facts.space.unit = angstrom;
    if (!is_stated(spacing.z)) spacing.z = spacing.x;
  } else {
    spacing = splat(1.0);
  }
  const auto way = [&](int axis) { return unit_vector(order[axis]).as<double>(); };
  Transform& placed = array.layout.facts.index_to_world =
      cell_directions(header.reals(14)) * scaling(spacing) * Transform{way(0), way(1), way(2)};
  placed.origin = header.reals(50) == Vec3d{} ? placed.vector(header.wholes(5).as<double>()) : header.reals(50);

  constexpr int32_t first_stack_group = 401;
  const bool is_stack = header.whole(23) >= first_stack_group && samples.z > 0 && size.z % samples.z == 0;
  const double depth = is_stack ? samples.z : size.z;
  array.axes = {{Axis::X, 1.0 * size.x}, {Axis::Y, 1.0 * size.y}, {Axis::Z, depth}, {Axis::Time, size.z / depth}};
  return open_array(file, array,
                    {.files = {file.path},
                     .skipped_bytes = int64_t{MrcHeader::bytes} + header.whole(24),
                     .encoding = encoding_by_name(file.path)});
}

const HelperJob mrc_job("the MRC reader", serve_scan<open_mrc>);

}  // namespace
}  // namespace sundog
