#include "formats/scans/scan.h"

#include <algorithm>
#include <atomic>

#include "core/parallel.h"
#include "formats/reader/isolation.h"
#include "formats/volume/readers.h"

namespace sundog {
namespace {

/// Returns how many values were not finite, and became 0.
uint64_t decode_slice(const ScanLayout& layout, std::span<char> bytes, float* values) {
  return with_sample_type(layout.type, [&]<class Sample>(Sample) {
    const size_t count = bytes.size() / sizeof(Sample);
    for (size_t i = 0; layout.is_byte_swapped && i < count; ++i)
      std::ranges::reverse(bytes.subspan(i * sizeof(Sample), sizeof(Sample)));
    uint64_t repaired = 0;
    for (size_t i = 0; i < count; ++i) {
      const double value =
          static_cast<double>(bit_copy<Sample>(&bytes[i * sizeof(Sample)])) * layout.slope + layout.intercept;
      const bool is_usable = std::abs(value) <= max_voxel_value;
      values[i] = is_usable ? static_cast<float>(value) : 0;
      repaired += is_usable ? 0 : 1;
    }
    return repaired;
  });
}

GridInfo describe(const ScanPart& part) {
  constexpr const char* names[] = {"density", "color", "vector"};
  const ScanLayout& layout = part.layout;
  const bool is_scalar = layout.kind == ScanKind::Scalar;
  ScanFacts facts = layout.facts;
  if (facts.space.patient && !facts.space.unit) facts.space.unit = millimetre;
  return {.name = part.caption.name.empty() ? names[static_cast<size_t>(layout.kind)] : part.caption.name,
          .value_type = fmt::format("{}{}", sample_type_names[static_cast<size_t>(layout.type)], is_scalar ? "" : "x3"),
          .active_voxels = uint64_t{1} * facts.size.x * facts.size.y * facts.size.z,
          .is_scalar = is_scalar,
          .is_vector = !is_scalar,
          .scan = facts,
          .hue = part.caption.color,
          .labels = part.labels};
}

void read_voxels(const ScanLayout& layout, const std::function<void(int, std::span<char>)>& next_slice,
                 VoxelGrid& grid) {
  const Vec3i size = layout.facts.size;
  const size_t slice_bytes = layout.slice_bytes(), each = sample_bytes(layout.type), slice_values = slice_bytes / each;
  // Left unset, so that memory is touched only as a compressed file proves to hold what it claims.
  UnfilledVector<char> bytes(slice_bytes);
  UnfilledVector<float> slab(slice_values * std::min(8, size.z));
  std::atomic<uint64_t> repaired = 0;
  for (int z = 0; z < size.z; z += 8) {
    for (int k = 0; k < std::min(8, size.z - z); ++k) {
      next_slice(z + k, bytes);
      parallel_ranges(slice_values, 1 << 15, [&](size_t begin, size_t end) {
        repaired += decode_slice(layout, {&bytes[begin * each], (end - begin) * each}, &slab[k * slice_values + begin]);
      });
    }
    for (size_t channel = 0; channel < grid.channels.size(); ++channel)
      grid.channels[channel].add_slab(&slab[channel], size, z, layout.samples_per_voxel);
  }
  grid.repaired_values = repaired;
}

Caption receive_caption(Pipe& pipe) {
  return {pipe.receive<float>(), pipe.receive_text(), pipe.receive<std::optional<Rgb>>()};
}

}  // namespace

VolumeContents read_scan(const Path& path, std::span<const ScanPart> parts, const GridChoice& choose,
                         const SliceSource& next_slice) {
  const ScanLayout& first = parts.front().layout;
  const std::optional<PatientSpace> patient = first.facts.space.patient;
  VolumeContents contents{.orientation = patient ? orientation_of(*patient) : first.orientation};
  std::ranges::transform(parts, std::back_inserter(contents.grids), describe);
  for (const size_t part : checked_choice(path, choose, contents.grids)) {
    const ScanLayout& layout = parts[part].layout;
    if (!is_invertible(layout.facts.index_to_world))
      fail("{}: the spacing or the directions of the voxels are zero, parallel or not finite", path.string());
    VoxelGrid& grid = contents.chosen.emplace_back(VoxelGrid{
        .info = contents.grids[part], .index_to_world = layout.facts.index_to_world, .dense_size = layout.facts.size});
    grid.channels.resize(grid.info.is_vector ? 3 : 1);
    read_voxels(layout, [&](int z, std::span<char> slice) { next_slice(part, z, slice); }, grid);
  }
  return contents;
}

VolumeContents read_scan_in_helper(const std::string& job, const Path& path, const GridChoice& choose,
                                   const ScanOptions& options, Warnings& warnings) {
  const std::shared_ptr<Pipe> pipe = start_helper({job, path});
  pipe->send(path.native());
  pipe->send(options.series);
  attend_to(*pipe, path, warnings);
  std::vector<ScanPart> parts(pipe->receive<size_t>());
  for (ScanPart& part : parts) {
    part = {pipe->receive<ScanLayout>(), receive_caption(*pipe), std::vector<Caption>(pipe->receive<size_t>())};
    for (Caption& label : part.labels) label = receive_caption(*pipe);
    if (part.layout.samples_per_voxel > 3) warnings.add(path.string(), "the alpha channel is ignored");
  }
  return read_scan(path, parts, choose, [&](size_t part, int z, std::span<char> slice) {
    const ScanFacts& facts = parts[part].layout.facts;
    if (facts.frames > 1 && (options.frame < 0 || options.frame >= facts.frames))
      fail("{}: there is no frame {}; they run from 0 to {}", path.string(), options.frame, facts.frames - 1);
    if (z == 0) pipe->send(ScanRequest{part, facts.frames > 1 ? options.frame : 0});
    pipe->receive_bytes(slice.data(), slice.size());
    if (z + 1 == facts.size.z) attend_to(*pipe, path, warnings);
  });
}

}  // namespace sundog
