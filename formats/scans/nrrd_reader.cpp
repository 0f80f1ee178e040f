// Teem trusts a header's sizes and format strings, so it runs in the helper, which sends the samples back.
#include "formats/reader/isolation.h"
#include "formats/registry.h"
#include "formats/scans/nrrd_header.h"
#include "formats/volume/readers.h"

namespace sundog {
namespace {

VolumeContents read_nrrd(const Path& path, const GridChoice& choose, const RawLayout& /*raw*/, Warnings& warnings) {
  require_unpacked(path);
  VolumeContents contents;
  run_in_helper({nrrd_job, path}, [&](Pipe& pipe) {
    pipe.send(path.string());
    for (auto files = pipe.receive<size_t>(); files > 0; --files)
      require_readable(pipe.receive_text(), Reader::Library);
    pipe.send(true);
    const auto header = pipe.receive<NrrdHeader>();
    if (header.volumes > 1) warnings.add(path.string(), "using the first of {} volumes", header.volumes);
    if (header.layout.samples_per_voxel > 3) warnings.add(path.string(), "the alpha channel is ignored");
    contents = read_scan(path, header.layout, choose,
                         [&](std::span<char> slice) { pipe.receive_bytes(slice.data(), slice.size()); });
    if (const uint64_t unused = contents.chosen.empty() ? 0 : pipe.receive<uint64_t>(); unused > 0)
      warn_of_unused_data(path, unused, warnings);
  });
  return contents;
}

}  // namespace

Format nrrd_format() {
  return {.kind = FormatKind::Volume, .extensions = {{".nrrd"}, {".nhdr"}}, .read_volume = read_nrrd};
}

}  // namespace sundog
