// nifti_clib reads the header, in the helper because it prints its complaints. The samples are streamed here:
// the library would hold every volume of a series, and hide values that are not finite.
#include <algorithm>

#include "formats/reader/isolation.h"
#include "formats/registry.h"
#include "formats/scans/nifti_header.h"
#include "formats/volume/readers.h"

namespace sundog {
namespace {

/// Radiance images end in .hdr too.
bool has_nifti_header(const Path& path) try {
  char start[4]{};
  InputFile(path).read(start);
  const auto is_header_size = [&] {
    const auto size = bit_copy<uint32_t>(start);
    return size == 348 || size == 540;  // of versions 1 and 2
  };
  if (is_header_size()) return true;
  std::ranges::reverse(start);
  return is_header_size();
} catch (const Error&) {
  return false;
}

VolumeContents read_nifti(const Path& path, const GridChoice& choose, const RawLayout& /*raw*/, Warnings& warnings) {
  NiftiHeader header;
  const ScanLayout& layout = header.layout;
  Path samples;
  const auto cut_short = [&] {
    fail("{}: the file is cut short: {} x {} x {} voxels take {} bytes", samples.string(), layout.size.x, layout.size.y,
         layout.size.z, layout.bytes());
  };
  run_in_helper({nifti_job, path}, [&](Pipe& pipe) {
    pipe.send(path.string());
    header = pipe.receive<NiftiHeader>();
    require_readable(pipe.receive_text(), Reader::Library);
    samples = pipe.receive_text();
    if (header.data_offset + layout.bytes() > InputFile(samples).size_limit()) cut_short();
    pipe.send(true);
    pipe.receive<bool>();
  });
  if (header.volumes > 1) warnings.add(path.string(), "using the first of {:.0f} volumes", header.volumes);
  if (layout.samples_per_voxel > 3) warnings.add(path.string(), "the alpha channel is ignored");

  InputFile file(samples);
  file.skip(header.data_offset);
  VolumeContents contents = read_scan(path, layout, choose, [&](std::span<char> slice) {
    if (file.read(slice) < slice.size()) cut_short();
  });
  if (contents.chosen.empty()) return contents;
  // At the end of gzip data, this also tests its checksum.
  const double unused =
      static_cast<double>(file.skip(UINT64_MAX)) - (header.volumes - 1) * static_cast<double>(layout.bytes());
  if (unused > 0) warn_of_unused_data(path, static_cast<uint64_t>(unused), warnings);
  return contents;
}

}  // namespace

Format nifti_format() {
  const auto never = [](const Path&) { return false; };  // a pair is listed by its header
  return {.kind = FormatKind::Volume,
          .extensions = {{".nii"}, {".hdr", has_nifti_header, has_nifti_header}, {".img", never}},
          .read_volume = read_nifti};
}

}  // namespace sundog
